package tree

import (
	"strconv"

	"go.yaml.in/yaml/v3"
)

// QuoteNumericKeys turns each key below a node that is a whole number into its decimal text.
func QuoteNumericKeys(node *yaml.Node) {
	for i, child := range node.Content {
		isKey := node.Kind == yaml.MappingNode && i%2 == 0
		var number int64
		if isKey && child.ShortTag() == "!!int" && child.Decode(&number) == nil {
			child.SetString(strconv.FormatInt(number, 10))
		}
		QuoteNumericKeys(child)
	}
}
