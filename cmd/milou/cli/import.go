package cli

import (
	"fmt"
	"io"
	"path/filepath"
	"strings"

	"github.com/milou-robot/milou/internal/files/rmf"
	"github.com/milou-robot/milou/internal/text"
)

type importCommand struct {
	RMF importRMFCommand `cmd:"" name:"rmf" help:"Write a site from Open-RMF's .building.yaml."`
}

type importRMFCommand struct {
	File string `arg:"" help:"A building file from Open-RMF's traffic editor."`
	Out  string `short:"o" placeholder:"SITE" help:"The site to write. Default: NAME.site.yaml, here."`
	output
}

// importReport says what an import wrote, and what it did not.
type importReport struct {
	Site     string   `json:"site"`
	Floors   int      `json:"floors"`
	Places   int      `json:"places"`
	Doors    int      `json:"doors"`
	Lifts    int      `json:"lifts"`
	Parking  []string `json:"parking"`
	Chargers []string `json:"chargers"`
	LeftOut  []string `json:"left_out"`
	Notes    []string `json:"notes"`
}

func (c *importRMFCommand) Run() error { return c.print(c.write()) }

func (c *importRMFCommand) write() (*importReport, error) {
	made, err := rmf.ImportFile(c.File)
	if err != nil {
		return nil, err
	}
	out := c.Out
	if out == "" {
		name := strings.TrimSuffix(filepath.Base(c.File), filepath.Ext(c.File))
		out = strings.TrimSuffix(name, ".building") + ".site.yaml"
	}

	s, listed := made.Site, func(items []string) []string { return append([]string{}, items...) }
	return &importReport{
		Site: out, Floors: len(s.EachFloor()), Places: len(s.Places), Doors: len(s.Doors), Lifts: len(s.Lifts),
		Parking: listed(s.Parking), Chargers: listed(made.Chargers),
		LeftOut: listed(made.LeftOut), Notes: listed(made.Notes),
	}, createFile(out, made.Text)
}

// Print implements report.
func (r *importReport) Print(out io.Writer) error {
	var page strings.Builder
	fmt.Fprintf(&page, "Wrote %s: %s.\n", r.Site, text.List([]string{
		text.Count(r.Floors, "floor"), text.Count(r.Places, "place"), text.Count(r.Doors, "door"),
		text.Count(r.Lifts, "lift"), text.Count(len(r.Parking), "parking place"),
		text.Count(len(r.Chargers), "charger"),
	}, "and"))
	text.Bullets(&page, "Left out", r.LeftOut)
	text.Bullets(&page, "Notes", r.Notes)
	if len(r.Chargers) > 0 {
		fmt.Fprintf(&page, "\nA building file says nothing of batteries. To use the chargers as docks, fill in"+
			" \"maintain\"\nat the end of %s.\n", r.Site)
	}
	_, err := io.WriteString(out, page.String())
	return err
}
