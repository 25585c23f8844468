// Package yamlfile reads YAML files and JSON documents, so that every error can name the file, the line or
// the field, and a remedy. It knows none of Milou's formats.
//
// A Report keeps only the first error. After an error, reading goes on harmlessly with zero values,
// so that callers need check only once, at the end.
package yamlfile

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxBytes is the size of the largest file that is read. It leaves room for 20,000 missions.
const MaxBytes = 4 << 20

// spaceNormaliser replaces other systems' line ends, and the no-break spaces that come with text
// from a web page.
var spaceNormaliser = strings.NewReplacer("\r\n", "\n", "\r", "\n", "\u00a0", " ")

// Problem is an error or a warning at a position in a file.
type Problem struct {
	File    string `json:"file"`
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
	Message string `json:"message"`

	// Field is the path of the value at fault in a JSON document, as in task.sequence[1].goto. It is empty if
	// the fault is in the document as a whole. In a spreadsheet, it is the heading of the column.
	Field string `json:"field,omitempty"`
}

// Error gives the problem in the form that editors can jump to.
func (p *Problem) Error() string {
	switch {
	case p.File == "" && p.Field != "":
		return fmt.Sprintf("%s: %s", p.Field, p.Message)
	case p.File == "":
		return p.Message
	case p.Line == 0:
		return fmt.Sprintf("%s: %s", p.File, p.Message)
	case p.Column == 0:
		return fmt.Sprintf("%s:%d: %s", p.File, p.Line, p.Message)
	default:
		return fmt.Sprintf("%s:%d:%d: %s", p.File, p.Line, p.Column, p.Message)
	}
}

// Report gathers the problems of a file and of the files that it refers to.
type Report struct {
	Err      *Problem // the first error
	Warnings []*Problem
}

// Read parses a file, and returns its top value.
func (r *Report) Read(path string, in io.Reader) Value {
	top := Value{report: r, path: path, label: "the file"}
	text := r.Text(path, in)
	if !top.Failed() {
		return top.parse(text)
	}
	return top
}

// Text reads a text file, which need not be YAML. It decodes UTF-8 or UTF-16, and normalises line ends.
func (r *Report) Text(path string, in io.Reader) string {
	top := Value{report: r, path: path}

	data, err := io.ReadAll(io.LimitReader(in, MaxBytes+1))
	if err != nil {
		top.Failf("cannot read it: %v", Cause(err))
		return ""
	}
	if len(data) > MaxBytes {
		top.Failf("it is larger than %d MiB, the limit for a file of text", MaxBytes>>20)
		return ""
	}

	decoded, _, err := transform.Bytes(unicode.BOMOverride(unicode.UTF8.NewDecoder()), data)
	if err != nil {
		top.Failf("cannot read it as text: %v", err)
		return ""
	}
	text := spaceNormaliser.Replace(string(decoded))

	if at := strings.IndexAny(text, "\x00"+string(utf8.RuneError)); at >= 0 {
		top.position = position{1 + strings.Count(text[:at], "\n"), 1}
		top.Failf("this is not UTF-8 text; give a text file, saved as UTF-8")
	}
	return text
}

// Cause strips the operation and path from a file system's error.
func Cause(err error) error {
	var pathError *fs.PathError
	if errors.As(err, &pathError) {
		return pathError.Err
	}
	return err
}

// CannotWrite describes a failure to write a file.
func CannotWrite(path string, err error) error {
	return &Problem{File: path, Message: fmt.Sprint("cannot write it: ", Cause(err))}
}
