// Gendocs writes the files that follow from the rules, commands and settings. Run it
// from the top of the repository, with make docs.
package main

import (
	_ "github.com/knvet/knvet/rules"
	"log"
	"os"
	"path/filepath"
)

// generated returns what each file should hold, by its path from root.
func generated(root string) (map[string]string, error) {
	page, err := os.ReadFile(filepath.Join(root, "docs/settings.md"))
	if err != nil {
		return nil, err
	}
	settingsPage, err := withSettingsTable(string(page))
	if err != nil {
		return nil, err
	}
	schema, err := configSchema()
	return map[string]string{
		"docs/commands.md": commandsPage(), "docs/rules.md": rulesPage(),
		"docs/settings.md": settingsPage, "docs/knvet.schema.json": schema,
	}, err
}

func main() {
	files, err := generated(".")
	if err != nil {
		log.Fatal(err)
	}
	for name, text := range files {
		if err := os.WriteFile(name, []byte(text), 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
