// Package rules says what is wrong with a package: one short file per rule,
// with its id, code, documentation, example and check. Importing it registers them.
//
// It is not an API for other programs, and may change in any release. Package
// fn is the one to import.
package rules
