package fix

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/knvet/knvet/internal/read/tree"
)

func commentsIn(node *yaml.Node) []string {
	comments := strings.Split(node.HeadComment+"\n"+node.LineComment+"\n"+node.FootComment, "\n")
	for _, child := range node.Content {
		comments = append(comments, commentsIn(child)...)
	}
	return comments
}

// unmarked is the node's value without the fields that offers would repair.
func unmarked(node *tree.Node) *tree.Node {
	node = node.Filter(func(child *tree.Node) bool {
		return !strings.HasPrefix(child.Key, "x") && !strings.HasPrefix(child.Key, "q")
	})
	for i := range node.Children {
		node.Children[i] = *unmarked(&node.Children[i])
	}
	return node
}

func FuzzSplice(f *testing.F) {
	for _, c := range spliceCases {
		f.Add(c.text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// A file is cut into documents, and loses its byte-order mark, before any is repaired.
		if strings.Contains(text, "\n---") || strings.Contains(text, "\ufeff") {
			return
		}
		got, fixes := repairDocument([]byte(text), 1, offers([]byte(text)))
		if fixes == 0 {
			require.Equal(t, text, string(got))
			return
		}
		before, _, _ := tree.Parse([]byte(text), tree.YAML11)
		after, _, err := tree.Parse(got, tree.YAML11)
		require.NoError(t, err)
		require.Equal(t, unmarked(before).Plain(), unmarked(after).Plain())
		var document yaml.Node
		if yaml.Unmarshal([]byte(text), &document) == nil {
			for _, comment := range commentsIn(&document) {
				comment = strings.TrimSpace(comment)
				require.True(t, strings.Contains(string(got), comment), "%q lost %q: %q", text, comment, got)
			}
		}
	})
}
