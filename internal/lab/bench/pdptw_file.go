package bench

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"strconv"
	"strings"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom"
)

const (
	// MaxFleet is the most robots that share an instance's deliveries.
	MaxFleet = 1000

	// maxFigure bounds every number in an instance, so that times keep their precision and ids fit an int.
	maxFigure = 1e9

	pdptwHeader = `the first line is "vehicles capacity speed"`
	pdptwForm   = `a node is "id x y demand open close service pickup delivery"`
)

// pdptwNode is one line of an instance: the depot, a pick-up or a delivery.
type pdptwNode struct {
	id, line                       int
	at                             geom.Point
	demand, opens, closes, service float64
	pickUp, delivery               int // the id of the other end of the request; one of the two is 0
}

// pdptwInstance is a problem of pick-up and delivery with time windows, in Li and Lim's format.
type pdptwInstance struct {
	vehicles int
	capacity float64
	nodes    []pdptwNode // the depot is first
	index    map[int]int // the position in nodes of each id
}

func problemAt(path string, line int, err error) error {
	return &yamlfile.Problem{File: path, Line: line, Column: 1, Message: err.Error()}
}

// readPDPTW reads an instance: a line of header, and then a line for each node.
func readPDPTW(path string) (*pdptwInstance, error) {
	text, err := readText(path, maxBytes)
	if err != nil {
		return nil, err
	}

	p := &pdptwInstance{index: map[int]int{}}
	for i, line := range strings.Split(text, "\n") {
		switch fields := strings.Fields(line); {
		case len(fields) == 0:
		case p.vehicles == 0:
			err = p.parseHeader(fields)
		default:
			err = p.parseNode(fields, i+1)
		}
		if err != nil {
			return nil, problemAt(path, i+1, err)
		}
	}

	if len(p.nodes) < 2 {
		return nil, &yamlfile.Problem{File: path, Message: "it has no requests; " + pdptwHeader +
			", and then come a line for the depot and one for each pick-up and delivery"}
	}
	for _, n := range p.nodes[1:] {
		if err := p.checkPair(n); err != nil {
			return nil, problemAt(path, n.line, err)
		}
	}
	return p, nil
}

// parseFigures reads a line of a fixed number of fields. The form is the remedy in any error.
func parseFigures(fields []string, count int, form string) ([]float64, error) {
	if len(fields) != count {
		return nil, fmt.Errorf("this line has %d fields, and needs %d; %s", len(fields), count, form)
	}

	values := make([]float64, count)
	for i, field := range fields {
		var err error
		if values[i], err = strconv.ParseFloat(field, 64); err != nil || math.IsNaN(values[i]) {
			return nil, fmt.Errorf("%.30q is not a number; %s", field, form)
		}
		if math.Abs(values[i]) > maxFigure {
			return nil, fmt.Errorf("%.30q is too large; keep numbers within %.0f", field, maxFigure)
		}
	}
	return values, nil
}

func isCount(value float64) bool { return value >= 0 && value == math.Trunc(value) }

// parseHeader ignores the speed, as the published results do. Some of Li and Lim's files give it as 0.
func (p *pdptwInstance) parseHeader(fields []string) error {
	values, err := parseFigures(fields, 3, pdptwHeader)
	switch {
	case err != nil:
		return err
	case !isCount(values[0]) || values[0] < 1 || values[0] > MaxFleet:
		return fmt.Errorf("the vehicles must be a whole number from 1 to %d; %s", MaxFleet, pdptwHeader)
	case values[1] <= 0:
		return fmt.Errorf("the capacity must be above 0; %s", pdptwHeader)
	}
	p.vehicles, p.capacity = int(values[0]), values[1]
	return nil
}

func (p *pdptwInstance) parseNode(fields []string, line int) error {
	values, err := parseFigures(fields, 9, pdptwForm)
	if err != nil {
		return err
	}
	n := pdptwNode{
		id: int(values[0]), line: line, at: geom.Point{X: values[1], Y: values[2]}, demand: values[3],
		opens: values[4], closes: values[5], service: values[6], pickUp: int(values[7]), delivery: int(values[8]),
	}

	switch _, twice := p.index[n.id]; {
	case !isCount(values[0]) || !isCount(values[7]) || !isCount(values[8]):
		return fmt.Errorf("id, pickup and delivery must be whole numbers, 0 or more; %s", pdptwForm)
	case n.service < 0 || n.closes < n.opens:
		return fmt.Errorf("the service is negative, or the window closes before it opens; %s", pdptwForm)
	case len(p.nodes) == 0 && n.id != 0:
		return errors.New("the first node is not 0; put the depot directly after the first line")
	case twice:
		return fmt.Errorf("node %d is listed twice; remove one", n.id)
	case len(p.nodes) == maxNodes:
		return fmt.Errorf("there are more than %d nodes, which is the limit", maxNodes)
	}
	p.index[n.id] = len(p.nodes)
	p.nodes = append(p.nodes, n)
	return nil
}

// checkPair says what is wrong between a node and the other end of its request.
func (p *pdptwInstance) checkPair(n pdptwNode) error {
	if (n.pickUp == 0) == (n.delivery == 0) {
		return fmt.Errorf("node %d must name either its pickup or its delivery, and have 0 for the other", n.id)
	}

	otherID := n.pickUp + n.delivery
	at, listed := p.index[otherID]
	switch other := p.nodes[at]; {
	case !listed:
		return fmt.Errorf("node %d names node %d, which is not listed; add it, or correct the id", n.id, otherID)
	case n.delivery != 0 && other.pickUp != n.id, n.pickUp != 0 && other.delivery != n.id:
		return fmt.Errorf("node %d names node %d, which does not name it back; correct this line or line %d",
			n.id, otherID, other.line)
	case n.delivery != 0 && (n.demand < 0 || other.demand != -n.demand):
		return fmt.Errorf("node %d picks up %g, and node %d has %g; give a pick-up a demand of 0 or more,"+
			" and its delivery the negative of that", n.id, n.demand, otherID, other.demand)
	}
	return nil
}

// readRoutes reads the lines "Route N : id id ..." of a solution. It returns nil if the file does not exist.
func (p *pdptwInstance) readRoutes(path string) (routes [][]int, _ error) {
	const form = `a route is "Route N : id id ..."`

	text, err := readText(path, maxBytes)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}

	visited := map[int]bool{}
	for i, line := range strings.Split(text, "\n") {
		if !strings.HasPrefix(strings.ToLower(strings.TrimSpace(line)), "route") {
			continue
		}
		_, ids, _ := strings.Cut(line, ":")
		var route []int
		for field := range strings.FieldsSeq(ids) {
			id, err := strconv.Atoi(field)
			if _, listed := p.index[id]; err != nil || !listed {
				return nil, problemAt(path, i+1, fmt.Errorf("%.30q is no node of the instance; %s", field, form))
			}
			if id == 0 { // some solutions list the depot
				continue
			}
			if visited[id] {
				return nil, problemAt(path, i+1, fmt.Errorf("node %d is visited twice; remove one visit", id))
			}
			route, visited[id] = append(route, id), true
		}
		if len(route) > 0 {
			routes = append(routes, route)
		}
	}

	for _, n := range p.nodes[1:] {
		if !visited[n.id] {
			return nil, &yamlfile.Problem{File: path, Message: fmt.Sprintf(
				"no route visits node %d; %s. Correct the file, or remove it", n.id, form)}
		}
	}
	return routes, nil
}

// distance returns the length of some routes, each from the depot and back.
func (p *pdptwInstance) distance(routes [][]int) (length float64) {
	depot := p.nodes[0].at
	for _, route := range routes {
		at := depot
		for _, id := range route {
			next := p.nodes[p.index[id]].at
			length, at = length+at.Distance(next), next
		}
		length += at.Distance(depot)
	}
	return length
}
