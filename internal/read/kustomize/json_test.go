package kustomize

import (
	"testing"

	"github.com/stretchr/testify/require"
)

// FuzzShortCuts holds parsing, packing and encoding to what the library gives.
func FuzzShortCuts(f *testing.F) {
	for _, seed := range []string{
		"a: [1, 1.0, yes, null, ~, '', 0x1F, 2026-01-05]", "a: {b: , c: 2026-01-05T01:02:03Z}", "a: >\n  b\n\n  c\n    d\n", "a:\n- |2\n    b\n  c\n",
		"a: &a {b: c}\nd: {<<: *a}", "a: b\na: c", "a: {1: b}", "a: !!binary aGk=", `a: "\t\"\\ \r \N \xff"`, "a: !!int '5'", "a: !!null {b: c}", "? [a]\n: b",
	} {
		f.Add(seed)
	}
	b := newBuild(NewBuilder(), Request{}, nil)
	f.Fuzz(func(t *testing.T, body string) {
		data := []byte("kind: A\nmetadata: {name: a}\n" + body)
		if checkLimits(data) != nil {
			return
		}
		want, wantErr := b.factory.RF().SliceFromBytes(data)
		got, err := b.parse(data)
		require.Equal(t, wantErr != nil, err != nil)
		require.Len(t, got, len(want))
		for i, r := range got {
			wantJSON, wantErr := want[i].MarshalJSON()
			gotJSON, err := encode(packed(new(packer).pack(r)).unpack())
			require.Equal(t, wantErr != nil, err != nil, "%v, %v", wantErr, err)
			if err == nil {
				require.JSONEq(t, string(wantJSON), string(gotJSON))
			}
		}
	})
}
