// Package rmf turns a building file of Open-RMF's traffic editor into the text of a site. It reads none of
// the drawings that such a file names, and writes no file. It may not know any robot.
package rmf

import (
	"fmt"
	"io"
	"os"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/model/site"
)

// Import is what has been made of a building file.
type Import struct {
	Text []byte     // the site's YAML
	Site *site.Site // that text, as it is read back

	// Chargers names the places at which robots can charge. The text lists them only in a comment, because a
	// building file says nothing of batteries.
	Chargers []string

	// LeftOut says what the site lacks. Notes says what was renamed, mended or assumed.
	LeftOut, Notes []string
}

// ImportFile imports the building file at a path.
func ImportFile(path string) (*Import, error) {
	in, err := os.Open(path)
	if err != nil {
		return nil, &yamlfile.Problem{File: path, Message: fmt.Sprint("cannot read it: ", yamlfile.Cause(err))}
	}
	defer in.Close()
	return Read(path, in)
}

// Read imports a building file. The path is for errors, each of which is a *yamlfile.Problem.
func Read(path string, in io.Reader) (*Import, error) {
	top, said := (&yamlfile.Report{}).Read(path, in), &remarks{}
	b := readBuilding(top, said)
	if !top.Failed() {
		toMetres(b, said)
	}
	if top.Failed() {
		return nil, top.Err()
	}

	d := draw(b, said)
	if top.Failed() {
		return nil, top.Err()
	}
	text := d.yaml()
	file, err := load.Parse("the site", text)
	if err != nil {
		return nil, top.Blame("this building makes no valid site: " + err.Error())
	}
	for _, warning := range file.Warnings {
		said.notef("%s", warning.Message)
	}
	return &Import{Text: text, Site: file.Site, Chargers: d.chargers, LeftOut: said.leftOut, Notes: said.notes},
		nil
}

// remarks gathers what the user is to be told of an import.
type remarks struct{ leftOut, notes []string }

func (r *remarks) leavef(format string, args ...any) {
	r.leftOut = append(r.leftOut, fmt.Sprintf(format, args...))
}

func (r *remarks) notef(format string, args ...any) {
	r.notes = append(r.notes, fmt.Sprintf(format, args...))
}
