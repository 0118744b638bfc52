package store

import (
	"bytes"
	"crypto/sha256"
	"io"
	"os"
)

// headBytes is how far into a program Go's own tools look for its build ID.
const headBytes = 32 << 10

// buildID returns a digest that differs between any two builds of knvet.
func buildID() (Digest, error) {
	path, err := os.Executable()
	if err != nil {
		return Digest{}, err
	}
	program, err := os.Open(path)
	if err != nil {
		return Digest{}, err
	}
	defer func() { _ = program.Close() }()
	return identify(program)
}

// identify reads only the head of a program that has Go's build ID there, which holds a hash of all the rest.
// Hashing the whole of knvet takes longer than a small run does.
func identify(program io.Reader) (Digest, error) {
	head, err := io.ReadAll(io.LimitReader(program, headBytes))
	if err != nil {
		return Digest{}, err
	}
	hash := sha256.New()
	hash.Write(head)
	if !hasBuildID(head) {
		_, err = io.Copy(hash, program)
	}
	return Digest(hash.Sum(nil)), err
}

// buildIDBytes is the length of an ID that the go command gives: four hashes, with slashes between them.
const buildIDBytes = 4*20 + 3

// hasBuildID looks for the note of an ELF file, and for the text that other formats have.
func hasBuildID(head []byte) bool {
	for _, marker := range []string{"Go\x00\x00", "\xff Go build ID: \""} {
		_, rest, _ := bytes.Cut(head, []byte(marker))
		if len(rest) >= buildIDBytes && rest[20] == '/' && rest[41] == '/' && rest[62] == '/' {
			return true
		}
	}
	return false
}
