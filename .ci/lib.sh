# Shared by the check scripts: a scratch directory, and assertions on a command.
set -euo pipefail
cd "$(dirname "$0")/.."
repo=$PWD
work=$(mktemp -d)
trap 'jobs -p | xargs -r kill; rm -rf "$work"' EXIT

# expect STATUS PATTERN COMMAND...: the command exits with STATUS and prints PATTERN.
expect() {
	local want=$1 pattern=$2 status=0
	shift 2
	"$@" >"$work/output" 2>&1 || status=$?
	if [[ $status != "$want" ]] || ! grep -qE -- "$pattern" "$work/output"; then
		cat "$work/output"
		echo "FAIL: $*: exit $status; want exit $want and /$pattern/"
		exit 1
	fi
	echo "ok: $*"
}

# resource_list FILE: a function's input that holds the file's one object.
resource_list() {
	printf 'apiVersion: config.kubernetes.io/v1\nkind: ResourceList\nitems:\n-\n'
	sed 's/^/  /' "$1"
}

# main_job KNVET...: a sound package passes and a faulty one is stopped, by the
# command and by the function. The examples are in the directory $examples.
main_job() {
	expect 0 '3 objects checked' "$@" vet "$examples/sound"
	expect 1 KNV1052 "$@" vet "$examples/faulty"
	expect 0 'kind: Namespace' "$@" < <(resource_list "$repo/testdata/examples/sound/namespace.yaml")
	expect 1 KNV1052 "$@" < <(resource_list "$repo/testdata/examples/faulty/rbac.yaml")
}

# serve_remote: makes $work/remote a kustomization whose one file, a faulty one, is on a server on loopback.
serve_remote() {
	local port=
	python3 -u -m http.server --bind 127.0.0.1 --directory "$repo/testdata/examples/faulty" 0 >"$work/server.log" 2>&1 &
	until [[ $port ]]; do
		sleep 0.2
		kill -0 $!
		port=$(sed -n 's/.* port \([0-9]*\).*/\1/p' "$work/server.log")
	done
	mkdir -p "$work/remote"
	echo "resources: [\"http://127.0.0.1:$port/rbac.yaml\"]" >"$work/remote/kustomization.yaml"
}

# pull_job DIR KNVET...: the fault of that kustomization, which knvet sees at DIR, shows only after a pull.
pull_job() {
	local dir=$1
	shift
	expect 0 'has not been pulled' "$@" vet "$dir"
	expect 0 '1 pulled' "$@" pull "$dir"
	expect 1 KNV1052 "$@" vet "$dir"
}

# has_licences DIR PROGRAM: DIR holds Go's licence, and one for each module that PROGRAM links.
has_licences() {
	local module
	for module in go $(go version -m "$2" | awk '$1 == "dep" {print $2}'); do
		if ! find "$1/$module" -type f 2>/dev/null | grep -iE '/(un)?licen[cs]e|/copying' >/dev/null; then
			echo "FAIL: $1 has no licence for $module"
			exit 1
		fi
	done
	echo "ok: $1 has a licence for each module"
}
