package bench

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding/unicode"
)

// twoRequests needs two robots: the loads do not fit together, and both must be picked up at once.
const twoRequests = `2 10 1
0 0 0 0 0 100 0 0 0
1 10 0 6 0 12 1 0 2
2 20 0 -6 0 40 1 1 0
3 10 0 6 0 12 1 0 4
4 30 0 -6 0 40 1 3 0
`

func deliver(robots int, path string) (*DeliveryReport, error) {
	return Deliveries{Robots: robots, Notice: 10 * time.Minute, Seed: 1, Progress: func(int, int) {}}.Run(path)
}

// checkRoutes drives a result's routes through the text of an instance, and checks every constraint and the
// reported figures. It shares no code with the benchmark or the scheduler.
func checkRoutes(instance string, result DeliveryResult) error {
	type node struct {
		x, y, demand, opens, closes, service float64
		pickUp, delivery                     int
	}
	var vehicles, capacity, speed float64
	in, nodes := strings.NewReader(instance), map[int]node{}
	if _, err := fmt.Fscan(in, &vehicles, &capacity, &speed); err != nil {
		return err
	}
	for id, n := 0, (node{}); ; nodes[id] = n {
		_, err := fmt.Fscan(in, &id, &n.x, &n.y, &n.demand, &n.opens, &n.closes, &n.service,
			&n.pickUp, &n.delivery)
		if err != nil {
			break
		}
	}

	const rounding = 1e-6
	visited, distance := map[int]bool{0: true}, 0.0
	for _, route := range result.Routes {
		at, now, load, aboard := nodes[0], nodes[0].opens, 0.0, map[int]bool{}
		for _, id := range route {
			n, listed := nodes[id]
			leg := math.Hypot(n.x-at.x, n.y-at.y)
			now, load = max(now+leg, n.opens), load+n.demand
			switch {
			case !listed || visited[id]:
				return fmt.Errorf("node %d is unknown, or visited twice", id)
			case now > n.closes+rounding:
				return fmt.Errorf("node %d is late", id)
			case load > capacity+rounding:
				return fmt.Errorf("node %d overloads the robot", id)
			case n.pickUp != 0 && !aboard[n.pickUp]:
				return fmt.Errorf("the load for node %d is not aboard", id)
			case n.pickUp != 0:
				delete(aboard, n.pickUp)
			default:
				aboard[id] = true
			}
			at, now, distance, visited[id] = n, now+n.service, distance+leg, true
		}

		home := math.Hypot(at.x-nodes[0].x, at.y-nodes[0].y)
		distance += home
		if len(aboard) > 0 {
			return errors.New("a load is never delivered")
		}
		if now+home > nodes[0].closes+rounding {
			return errors.New("a robot is back too late")
		}
	}

	if len(result.Routes) != result.Robots || 2*result.Served != len(visited)-1 ||
		2*result.Requests != len(nodes)-1 || math.Abs(distance-result.Distance) > rounding {
		return errors.New("the figures are not those of the routes")
	}
	return nil
}

func TestTheCheckOfRoutesFindsEachKindOfFault(t *testing.T) {
	shortDay := strings.Replace(twoRequests, "0 100", "0 50", 1)
	for _, c := range []struct {
		instance string
		routes   [][]int
		want     string
	}{
		{twoRequests, [][]int{{1, 2}, {1, 2}}, "twice"},
		{twoRequests, [][]int{{1, 2, 3, 4}}, "node 3 is late"},
		{twoRequests, [][]int{{1, 3, 2, 4}}, "overloads"},
		{twoRequests, [][]int{{2, 1}}, "not aboard"},
		{twoRequests, [][]int{{1}, {2}}, "never delivered"},
		{shortDay, [][]int{{3, 4}}, "back too late"},
		{twoRequests, [][]int{{1, 2}}, "figures"},
	} {
		err := checkRoutes(c.instance, DeliveryResult{Routes: c.routes})
		if err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%v: got %v, want %q", c.routes, err, c.want)
		}
	}
}

// randomDeliveries returns an instance in which the capacity, the windows and the depot's closing all bind.
// Some of its requests are impossible.
func randomDeliveries(seed uint64) string {
	random := rand.New(rand.NewPCG(seed, 0))
	text := fmt.Sprintf("%d 10 1\n0 20 20 0 %d 300 0 0 0\n", 1+random.IntN(4), random.IntN(30))
	node := func(id, demand, opens, pickUp, delivery int) {
		text += fmt.Sprintln(id, random.IntN(40), random.IntN(40), demand, opens, opens+random.IntN(150),
			random.IntN(10), pickUp, delivery)
	}
	for i := range 1 + random.IntN(20) {
		pickUp, delivery, demand, opens := 3*i+2, 3*i+1, random.IntN(12), random.IntN(250)
		node(delivery, -demand, opens+random.IntN(50), pickUp, 0)
		node(pickUp, demand, opens, 0, delivery)
	}
	return text
}

func TestATeamsRoutesAreAlwaysFeasible(t *testing.T) {
	t.Parallel()
	files := map[string]string{}
	for seed := range uint64(30) {
		files[fmt.Sprint(seed, ".txt")] = randomDeliveries(seed)
	}
	report, err := deliver(0, folderWith(t, files))
	if err != nil || len(report.Instances) != len(files) || report.MeanServed < 50 {
		t.Fatal(report, err)
	}
	for _, result := range report.Instances {
		if err := checkRoutes(files[result.Instance+".txt"], result); err != nil {
			t.Errorf("seed %s: %v", result.Instance, err)
		}
	}
}

func TestASolutionGivesTheFleetAndTheDistanceToCompareWith(t *testing.T) {
	path := filepath.Join(folderWith(t, map[string]string{
		"a.txt": "9" + twoRequests[1:], "a.sol": "Solution\r\nRoute 1 : 1 2\r\nRoute 2 : 0 3 4 0\r\n",
	}), "a.txt")

	r, err := deliver(0, path)
	if err != nil || r.Robots != 2 || r.Served != 2 || *r.BestKnown != 100 || *r.Gap != 0 {
		t.Fatal(r, err)
	}
	r, err = deliver(1, path)
	if err != nil || r.MeanServed != 50 || r.Gap != nil || r.MeanGap != nil {
		t.Fatal(r, err)
	}
}

func TestDeliveriesGiveOneResultHoweverTheFileIsSaved(t *testing.T) {
	plain := randomDeliveries(3)
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(plain)
	report, err := deliver(0, folderWith(t, map[string]string{
		"plain.txt": plain, "bom.txt": "\ufeff" + plain, "wide.TXT": wide,
		"crlf.txt":   strings.ReplaceAll(plain, "\n", "\r\n"),
		"cr.txt":     strings.ReplaceAll(plain, "\n", "\r"),
		"tabs.txt":   strings.ReplaceAll(strings.TrimSpace(plain), " ", "\t"),
		"padded.txt": "\n" + strings.ReplaceAll(plain, "\n", " \n\n  "),
	}))
	if err != nil || len(report.Instances) != 7 {
		t.Fatal(report, err)
	}
	for _, result := range report.Instances {
		if result.Served == 0 || !reflect.DeepEqual(result.Routes, report.Instances[0].Routes) {
			t.Errorf("%s has the routes %v", result.Instance, result.Routes)
		}
	}
}

func TestBadDeliveriesAreRefusedByFileAndLine(t *testing.T) {
	with := func(good, bad string) map[string]string {
		return map[string]string{"a.txt": strings.Replace(twoRequests, good, bad, 1)}
	}
	solved := func(solution string) map[string]string {
		return map[string]string{"a.txt": twoRequests, "a.sol": solution}
	}

	for want, files := range map[string]map[string]string{
		"it holds no instance":                   nil,
		"a.txt: it has no requests":              {"a.txt": "\n"},
		"a.txt:1:1: this line has 9 fields":      with("2 10 1\n", ""),
		"a.txt:1:1: the vehicles must be":        with("2 10 1", "0 10 1"),
		"a.txt:1:1: the capacity must be":        with("2 10 1", "2 0 1"),
		"a.txt:2:1: the first node is not 0":     with("0 0 0 0 0 100 0 0 0\n", ""),
		`a.txt:3:1: "10,5" is not a number`:      with("1 10 0", "1 10,5 0"),
		`a.txt:3:1: "NaN" is not a number`:       with("1 10 0", "1 NaN 0"),
		`a.txt:3:1: "1e30" is too large`:         with("1 10 0", "1 1e30 0"),
		"a.txt:3:1: the service is negative, or": with("0 12", "13 12"),
		"a.txt:3:1: node 1 must name either":     with("1 0 2\n", "1 0 0\n"),
		"a.txt:3:1: node 1 names node 4, which":  with("1 0 2\n", "1 0 4\n"),
		"a.txt:3:1: node 1 picks up 6":           with("-6", "-5"),
		"a.txt:5:1: node 1 is listed twice":      with("3 10 0", "1 10 0"),
		"a.txt:5:1: node 3 names node 4, which":  with("4 30 0 -6 0 40 1 3 0\n", ""),
		"a.txt:6:1: this line has 6 fields":      with(" 1 3 0\n", ""),
		`a.sol:1:1: "7" is no node`:              solved("Route 1 : 7\n"),
		"a.sol:2:1: node 1 is visited twice":     solved("Route 1 : 1 2\nRoute 2 : 1\n"),
		"a.sol: no route visits node 3":          solved("Route 1 : 1 2\n"),
	} {
		if _, err := deliver(0, folderWith(t, files)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
