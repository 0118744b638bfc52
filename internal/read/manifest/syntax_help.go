package manifest

import (
	"bytes"
	"strings"

	"github.com/knvet/knvet/internal/read/tree"
)

// SyntaxHelp guesses the cure from the parser's words, and from marks that pasting and merging leave.
func (d *Document) SyntaxHelp(syntax *tree.SyntaxError) string {
	says := func(text string) bool { return strings.Contains(syntax.Problem, text) }
	holds := func(text string) bool { return bytes.Contains(d.Data, []byte(text)) }
	switch {
	case holds("\n<<<<<<< "):
		return "resolve the merge conflict in this file"
	case holds("\n```") || bytes.HasPrefix(d.Data, []byte("```")):
		return "delete the lines of ```, which belong to Markdown"
	case holds(":\u00a0") || holds("\n\u00a0") || holds("-\u00a0"):
		return "replace each no-break space, as text pasted from a web page has them, with a plain space"
	case holds("\n" + byteOrderMark):
		return "delete the byte-order mark that joining two files has left at the start of a line, and put a line of --- between them"
	case says("a key is "):
		return "write the key as text, in quotes"
	case says("JSON cannot hold"), says("anchor"), says("alphabetic or numeric"):
		return "quote the value; bare, one that starts with * or & is an alias or an anchor, and .inf or .nan a number"
	case says("JSON"):
		return "correct the JSON here: it allows no comment and no comma before a closing bracket"
	case says("tab"), says("cannot start any token") && holds("\t"):
		return "indent with spaces, never with tabs"
	case says("cannot start any token"):
		return "quote a value that starts with @, % or a backquote"
	case says("UTF-8"), says("control characters"):
		return "save the file as UTF-8"
	case says("mapping values are not allowed"):
		return "check the indentation here, and quote a value that holds a colon and a space"
	case says("expected ':'"):
		return "write a colon and a space after the key"
	case says("end of stream"):
		return "close the quote that opens on this line"
	case syntax.Problem == TextAfterDashes:
		return "start the document on the next line"
	case syntax.Problem == tree.TextAfterEnd && holds("\r---"):
		return "end each line with a line feed, not with a carriage return alone"
	case syntax.Problem == tree.TextAfterEnd:
		return "start each document with a line of ---, and indent its first key no further than the others"
	default:
		return "line this up with the keys or items that it belongs with, and check that quotes and brackets close"
	}
}
