package explain

import "github.com/knvet/knvet/internal/diag"

// Code is what there is to say of one of Config Sync's codes, beyond the rules that have it.
type Code struct {
	Code diag.Code
	// Title is empty if the summary of the code's rule says it all.
	Title, Text string
	// Main is the rule to show in full if many have the code.
	Main string
	// Unseen describes the cases that no rule catches.
	Unseen string
	// Now holds the codes that took the place of a retired one.
	Now []diag.Code
}

const notInManifests = "Nothing in a manifest shows it."

// Codes returns the codes that need words of their own. Any other is described by its rule.
func Codes() []Code {
	codes := []Code{
		{Code: "KNV1000", Title: "Retired: an internal error.", Now: []diag.Code{"KNV9998"}},
		{Code: "KNV1006", Title: "An object does not parse.", Main: "unparsable-file",
			Text: "Config Sync keeps this code for its own kinds and, with its webhook on, for a workload whose Pod spec is missing or malformed. " +
				"It prints KNV2001 for broken YAML. knvet gives both codes."},
		{Code: "KNV1021", Title: "The cluster does not know an object's kind.",
			Text: "Config Sync skips that object and applies the others. Install the CRD, add it to the source, or correct apiVersion and kind. " +
				"For an unserved version of a kind that it knows, it prints KNV2009 and applies nothing; knvet gives both codes."},
		{Code: "KNV1024", Title: "Retired: system/ holds a kind that does not belong there.", Now: []diag.Code{"KNV1039"}},
		{Code: "KNV1028", Title: "Retired: a directory has a name that no namespace may have.", Now: []diag.Code{"KNV1020", "KNV1055"}},
		{Code: "KNV1029", Title: "Something is declared twice."},
		{Code: "KNV1030", Title: "Retired: one directory declares several Namespaces.", Now: []diag.Code{"KNV2012"}},
		{Code: "KNV1031", Title: "An object has no name.", Text: "Config Sync documents this code, but stops earlier and prints KNV2010."},
		{Code: "KNV1033", Title: "Retired: a Repo or HierarchyConfig lies outside system/.", Now: []diag.Code{"KNV1039"}},
		{Code: "KNV1047", Title: "A commit removes a CRD and keeps objects of its kind.",
			Text: "Deleting the CRD would delete those objects too, so Config Sync refuses the commit, if its reconciler saw the one before. " +
				"Remove the objects in one commit and the CRD in a later one, or put the CRD back."},
		{Code: "KNV1059", Title: "A package has more than one inventory.",
			Text: "Config Sync once raised this for several Kptfiles, and has retired it. kpt live apply still refuses such a package, so knvet keeps the code."},
		{Code: "KNV1060", Title: "An object already belongs to another sync or inventory.",
			Text: "Two RootSyncs take the object from each other on every apply. A RepoSync gives way to any other owner and skips it. " +
				"Declare the object in one source only."},
		{Code: "KNV1061", Title: "The spec of a RootSync or RepoSync is not valid.", Main: "sync-auth",
			Text: "That sync stalls, while the one that applied it goes on. Its status names only the first fault; knvet names all."},
		{Code: "KNV1062", Title: "A package's inventory is missing, incomplete or out of date.",
			Text: "Config Sync once raised this for a Kptfile, and has retired it. kpt live apply still refuses such a package, so knvet keeps the code."},
		{Code: "KNV1063", Title: "A RootSync's source has a Kptfile with an inventory.", Text: "Config Sync has retired this code, and knvet only warns."},
		{Code: "KNV1067", Title: "An object does not fit the schema of its kind.",
			Text: "Config Sync raises this only with drift prevention on. Either way it goes on to an apply that fails with KNV2009."},
		{Code: "KNV1068", Title: "The source cannot be rendered.",
			Text: "The error quotes kustomize. If knvet runs in that build, the text holds its findings, each with a code of its own."},
		{Code: "KNV2001", Title: "A file of the source cannot be read as a Kubernetes object."},
		{Code: "KNV2002", Title: "A request of the reconciler to the API server failed.",
			Text: "The server was away, overloaded or slow, or an aggregated API is down and breaks discovery. Config Sync tries again. " +
				"If the error stays, look for an unavailable entry in kubectl get apiservices.", Unseen: notInManifests},
		{Code: "KNV2003", Title: "The reconciler could not write a file in its own Pod.",
			Text: "Its containers signal each other through files on a shared volume. Check the node's disk, and restart the reconciler's Pod.", Unseen: notInManifests},
		{Code: "KNV2004", Title: "The source could not be fetched, or lacks the sync directory.",
			Text: "Nothing is applied until it can. Check the sync's repo or image, its revision and dir, its credentials, and the network path from the cluster. " +
				"The log of the reconciler's git-sync, oci-sync or helm-sync container has the detail.",
			Unseen: "It does not contact the source, and so sees only a dir that this repository lacks."},
		{Code: "KNV2005", Title: "Config Sync and another controller keep undoing each other's writes.",
			Text: "It is raised from about five corrections of one object a minute, and blocks nothing. Take the disputed field out of the manifest, " +
				"or annotate the object with client.lifecycle.config.k8s.io/mutation: ignore.",
			Unseen: "It sees only hints: it cannot know what every controller writes."},
		{Code: "KNV2006", Title: "A commit would delete all of a sync's Namespaces at once.",
			Text: "Config Sync takes that for a mistake, such as a wrong dir or an empty commit, when there were two or more. " +
				"A reconciler that has restarted since the last commit deletes them with no error. " +
				"If you mean it, remove all but one, let that sync, and then remove the last.",
			Unseen: "A snapshot has no trace of a Namespace whose management was disabled, which Config Sync counts too. --base shows those."},
		{Code: "KNV2008", Title: "Something else changed an object while Config Sync was writing it.",
			Text: "Config Sync tries again, and the error clears by itself. If it keeps coming, find the other writer in the object's managedFields.", Unseen: notInManifests},
		{Code: "KNV2009", Title: "An apply or a prune failed.", Main: "invalid-value",
			Text: "This code wraps whatever the applier or the API server said, so the cause is in the text after it. " +
				"Give knvet explain the whole error to get the closest match.",
			Unseen: "It calls no admission webhook, and knows the live objects, the use of quotas and all of RBAC only from a snapshot."},
		{Code: "KNV2010", Title: "An object lacks its apiVersion or name, or has malformed metadata.",
			Text:   "At run time Config Sync also puts this code on other errors that concern particular objects; the text then names them.",
			Unseen: "It catches only the faults in manifests."},
		{Code: "KNV2011", Title: "Retired: a resource that Config Sync needed was not on the cluster.",
			Text: "If you see it, upgrade Config Sync, or create the resource that the text names.", Unseen: notInManifests},
		{Code: "KNV2012", Title: "A hierarchy has two of something that must be single."},
		{Code: "KNV2013", Title: "The reconciler lacks a permission.",
			Text: "It acts as a ServiceAccount of its own name in config-management-system. A RepoSync's has next to no rights until you bind a role to it, " +
				"and a RootSync with override.roleRefs has only those roles. A write that is forbidden shows as KNV2009. Grant the verb and resource that the text names.",
			Unseen: "Without a snapshot it sees only the bindings in the repository, and so only warns."},
		{Code: "KNV2014", Title: "Config Sync dropped an altered entry from its own webhook configuration.",
			Text: "It appears only in the log, and the entry is rebuilt. Find what edits that ValidatingWebhookConfiguration, and stop it.", Unseen: notInManifests},
		{Code: "KNV2015", Title: "The renderer failed for a reason of its own.",
			Text: "Nothing is applied. A fault of the kustomization would be KNV1068. Read the log of the reconciler's hydration-controller container, " +
				"check its memory and disk, and restart the Pod.", Unseen: notInManifests},
		{Code: "KNV2016", Title: "A passing condition stopped one attempt to sync.",
			Text: "A new commit arrived while the last was being read, or rendering has yet to start. Wait for the next attempt.", Unseen: notInManifests},
		{Code: "KNV2017", Title: "The reconciler could not list Namespaces for a dynamic NamespaceSelector.",
			Text:   "Nothing is applied. Let the reconciler's ServiceAccount list and watch Namespaces, or set the selector's mode to static.",
			Unseen: "It depends on the cluster's RBAC and on its API server being up."},
		{Code: "KNV9998", Title: "Config Sync met a state that it did not expect.",
			Text:   "One known cause is in the source: an object of an unknown kind under system/ or clusterregistry/ of a hierarchy. Report any other to Config Sync's maintainers.",
			Unseen: "It catches only that one cause."},
		{Code: "KNV9999", Title: "An error that Config Sync has no code for.", Main: "unparsable-file",
			Text:   "Go by its text. The known cause in a source is a List with an item that is not a map.",
			Unseen: "It catches only that cause, and reports it as KNV1006."},
	}
	for _, code := range []diag.Code{"KNV1001", "KNV1002", "KNV1012", "KNV1016", "KNV1018", "KNV1037", "KNV1040"} {
		codes = append(codes, Code{Code: code, Title: "Retired: Config Sync has dropped the check behind this code.",
			Text: "Only a very old release prints it. Upgrade Config Sync or nomos.", Unseen: "There is nothing left to catch."})
	}
	for _, code := range []diag.Code{"KNV1008", "KNV1015", "KNV1022", "KNV1023", "KNV1025", "KNV1026", "KNV1035", "KNV1049", "KNV1051", "KNV2007"} {
		codes = append(codes, Code{Code: code, Title: "Reserved: no current release of Config Sync raises this code.",
			Text: "Check the number, and go by the text of the error.", Unseen: "There is nothing to catch."})
	}
	return codes
}
