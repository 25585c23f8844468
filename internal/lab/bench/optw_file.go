package bench

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom"
)

const (
	maxNodes = 2000
	maxBytes = 1 << 20
)

// optwNode is one line of an instance: the depot, or a place to visit.
type optwNode struct {
	id                            int
	at                            geom.Point
	service, score, opens, closes float64
}

// readInstance reads an instance of OPTW: two lines of header, and then a line for each node.
func readInstance(path string) (nodes []optwNode, _ error) {
	const headerLines = 2

	text, err := readText(path, maxBytes)
	if err != nil {
		return nil, err
	}

	filled, ids := 0, map[int]bool{}
	for i, line := range strings.Split(text, "\n") {
		fields := strings.Fields(line)
		if len(fields) > 0 {
			filled++
		}
		if len(fields) == 0 || filled <= headerLines {
			continue
		}

		n, err := parseNode(fields)
		switch {
		case err != nil:
		case len(nodes) == 0 && n.id != 0:
			err = errors.New("the first node is not 0; two lines of header come first, and then the depot")
		case ids[n.id]:
			err = fmt.Errorf("node %d is listed twice; remove one", n.id)
		case len(nodes) == maxNodes:
			err = fmt.Errorf("there are more than %d nodes, which is the limit", maxNodes)
		}
		if err != nil {
			return nil, &yamlfile.Problem{File: path, Line: i + 1, Column: 1, Message: err.Error()}
		}
		nodes = append(nodes, n)
		ids[n.id] = true
	}

	if len(nodes) == 0 {
		return nil, &yamlfile.Problem{File: path, Message: "it has no nodes; two lines of header come first," +
			" and then a line for each"}
	}
	return nodes, nil
}

func parseNode(fields []string) (optwNode, error) {
	const minFields, form = 7, `a node is "id x y service score ... open close"`

	if len(fields) < minFields {
		return optwNode{}, fmt.Errorf("this line has %d fields; %s", len(fields), form)
	}
	values := make([]float64, len(fields))
	for i, field := range fields {
		var err error
		if values[i], err = strconv.ParseFloat(field, 64); err != nil || !geom.Finite(values[i]) {
			return optwNode{}, fmt.Errorf("%.30q is not a number; %s", field, form)
		}
	}

	n := optwNode{
		id: int(values[0]), at: geom.Point{X: values[1], Y: values[2]}, service: values[3], score: values[4],
		opens: values[len(values)-2], closes: values[len(values)-1],
	}
	if n.service < 0 || n.closes < n.opens {
		return optwNode{}, fmt.Errorf("the service is negative, or the window closes before it opens; %s", form)
	}
	return n, nil
}

// readBestKnown reads the best known score of each instance. It returns nil if the file does not exist.
func readBestKnown(path string) (map[string]float64, error) {
	text, err := readText(path, maxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	table := csv.NewReader(strings.NewReader(text))
	table.FieldsPerRecord = -1

	bests := map[string]float64{}
	for first := true; ; first = false {
		row, err := table.Read()
		if errors.Is(err, io.EOF) {
			return bests, nil
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		if strings.TrimSpace(strings.Join(row, "")) == "" {
			continue
		}

		written := strings.TrimSpace(append(row, "")[1])
		score, err := strconv.ParseFloat(written, 64)
		if err == nil && geom.Finite(score) {
			bests[strings.TrimSpace(row[0])] = score
		} else if !first {
			line, _ := table.FieldPos(0)
			return nil, &yamlfile.Problem{File: path, Line: line, Column: 1, Message: fmt.Sprintf(
				`the score %.30q is not a number; a row is "instance,score"`, written)}
		}
	}
}
