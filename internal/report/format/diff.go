package format

import (
	"io"
	"strings"
)

// WriteDiff writes the lines of a unified diff. Tabs and line ends stay, so that it still applies.
func WriteDiff(w io.Writer, lines []string, options Options) error {
	var out strings.Builder
	for _, line := range lines {
		text, hasReturn := strings.CutSuffix(line, "\r")
		out.WriteString(DiffLine(sanitizeExcept(text, "\t"), options))
		if hasReturn {
			out.WriteByte('\r')
		}
		out.WriteByte('\n')
	}
	_, err := io.WriteString(w, out.String())
	return err
}

// DiffLine colours a line of a diff by its first character.
func DiffLine(line string, options Options) string {
	return styled(options.Colour, markerStyles[line[:min(len(line), 1)]], line)
}

var markerStyles = map[string]string{"-": "31", "+": "32", "@": blue, "!": yellow, "~": bold}

// Heading sets a line off from the text around it.
func Heading(line string, options Options) string { return styled(options.Colour, bold, line) }
