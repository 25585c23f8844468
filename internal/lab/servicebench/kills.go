package servicebench

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	v1 "github.com/milou-robot/milou/internal/api/v1"
)

const (
	orderers, followers = 4, 3

	// Of the kills, earlyShare come while the program starts, and lateShare up to longLife after it is healthy.
	// The others come up to shortLife after that.
	earlyShare, lateShare = 0.2, 0.03
	shortLife, longLife   = 400 * time.Millisecond, 3 * time.Second

	// killSpeed is the multiple of real time at which the robots are simulated.
	killSpeed = "200"

	// MaxRobots is how many robots the room has space for.
	MaxRobots = 3
)

// Kills kills the program again and again while clients use it, and looks for anything lost or done twice.
type Kills struct {
	Program  string // the path of milou
	Count    int
	Robots   int
	Seed     uint64
	Keep     string // a new folder in which the state and the log are left; it may be empty
	Progress func(done, total int)
}

// trial is a run of Kills.
type trial struct {
	Kills
	folder  string
	log     *os.File // of all the lives
	life    atomic.Pointer[child]
	record  *record
	closing atomic.Bool // no more is to be ordered
	early   int         // the kills that came before the program was healthy
	starts  []time.Duration
}

// Run makes the kills, lets the last life finish the work, and audits what everyone has seen.
func (b Kills) Run(ctx context.Context) (report *KillsReport, _ error) {
	t := &trial{Kills: b, record: newRecord()}
	hook := t.record.newReader("the webhook's receiver", true)
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		event := decoded[struct {
			Number uint64
			Type   string
		}](body)
		hook.see(event.Number, event.Type, body)
	}))
	defer receiver.Close()

	secret := base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "%032x", rand.Uint64()))
	files := map[string]string{
		"room.yaml":   smallRoom(b.Robots),
		"config.yaml": fmt.Sprintf("webhooks: [{name: bench, url: %q, secret: %q}]\n", receiver.URL, secret),
	}
	err := inFolder(b.Keep, func(folder string) (err error) {
		t.folder = folder
		if err := writeFiles(folder, files); err != nil {
			return err
		}
		if t.log, err = os.Create(filepath.Join(folder, "log")); err != nil {
			return err
		}
		report, err = t.run(ctx)
		return errors.Join(err, t.log.Close())
	})
	return report, err
}

// spots are the places of the small room.
var spots = []string{"A", "B", "C", "D"}

func smallRoom(robots int) string {
	scenario := `site:
  bounds: [0, 0, 6, 5]
  walls: [[0, 0, 6, 0], [6, 0, 6, 5], [6, 5, 0, 5], [0, 5, 0, 0]]
  places: {A: {at: [2.2, 1.7]}, B: {at: [3.8, 1.7]}, C: {at: [3.8, 3.3]}, D: {at: [2.2, 3.3]}}
  skills: {stamp: {takes: 300ms}}
robots:
`
	for i, start := range []string{"1, 2.5, 0", "5, 2.5, 3.14", "3, 0.7, 1.57"}[:robots] {
		scenario += fmt.Sprintf("  - {name: r%d, model: nomad200, start: [%s]}\n", i+1, start)
	}
	return scenario
}

func (t *trial) address() string {
	if life := t.life.Load(); life != nil {
		return life.address()
	}
	return ""
}

func (t *trial) start() (*child, error) {
	hear := func(line string) {
		t.record.hearLog(line)
		_, _ = t.log.WriteString(line) // the audit does not need it
	}
	life, err := startChild(t.Program, t.folder, hear, "sim", "room.yaml", "--console", "--json",
		"--verbose", "--speed", killSpeed, "--state", "state", "--config", "config.yaml",
		"--listen", "127.0.0.1:0")
	t.life.Store(life)
	return life, err
}

func (t *trial) run(ctx context.Context) (_ *KillsReport, err error) {
	began := time.Now()
	ctx, cancel := context.WithCancel(ctx)
	var ordering, watching sync.WaitGroup
	defer ordering.Wait()
	defer watching.Wait()
	defer cancel()

	for i := range orderers {
		o := &orderer{
			client: newClient(t.address), record: t.record, name: fmt.Sprintf("c%d", i+1),
			random: rand.New(rand.NewPCG(t.Seed, uint64(i+1))),
		}
		ordering.Go(func() { o.work(ctx, &t.closing) })
	}
	for i := range followers {
		reader := t.record.newReader(fmt.Sprintf("follower %d", i+1), false)
		watching.Go(func() { newClient(t.address).follow(ctx, 0, reader.see) })
	}
	watching.Go(func() { attend(ctx, newClient(t.address), t.record) })

	random := rand.New(rand.NewPCG(t.Seed, 0))
	for i := range t.Count {
		t.Progress(i, t.Count)
		if err := t.liveAndDie(ctx, random.Float64(), random.Float64()); err != nil {
			return nil, fmt.Errorf("after %d kills, %w", i, err)
		}
	}

	last, err := t.start()
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, last.kill()) }()
	if err := last.awaitHealth(ctx); err != nil {
		return nil, err
	}
	t.closing.Store(true)
	var finished atomic.Bool
	watching.Go(func() { ordering.Wait(); finished.Store(true) })
	missions, lastEvent, err := t.finish(ctx, &finished)
	if err != nil {
		return nil, err
	}

	report := t.record.audit(missions, lastEvent)
	report.Kills, report.Early, report.Robots = t.Count, t.early, t.Robots
	report.Seconds, report.SlowestStart = time.Since(began).Seconds(), slices.Max(append(t.starts, 0)).Seconds()
	return report, nil
}

// liveAndDie starts the program and kills it. One random number chooses the part of its life, and the other
// the moment in that.
func (t *trial) liveAndDie(ctx context.Context, part, moment float64) error {
	began := time.Now()
	life, err := t.start()
	if err != nil {
		return err
	}

	span := shortLife * time.Duration(2*t.Robots-1) // a team is slower to simulate, and listens before it acts
	if part < earlyShare && len(t.starts) > 0 {
		span = t.starts[len(t.starts)-1]
		t.early++
	} else {
		if err := life.awaitHealth(ctx); err != nil {
			_ = life.kill() // the error says the same
			return err
		}
		t.starts = append(t.starts, time.Since(began))
	}
	if part > 1-lateShare {
		span = longLife
	}
	sleep(ctx, time.Duration(moment*float64(span)))
	return errors.Join(life.kill(), ctx.Err())
}

// finish waits until the work is done and every reader has the last event, or until nothing has happened for
// a long time. It returns the missions as the service then has them, and the number of that event.
func (t *trial) finish(
	ctx context.Context, ordered *atomic.Bool,
) (missions map[string]*v1.Mission, lastEvent uint64, _ error) {
	c := newClient(t.address)
	defer c.close()
	get := func(path string) []byte {
		r, _ := c.do(ctx, "GET", api+path, nil) // a service that does not answer knows no mission
		return r.body
	}

	for seen, movedAt := 0, time.Now(); time.Since(movedAt) < patience && sleep(ctx, 10*retryPause); {
		idle := ordered.Load() && len(decoded[v1.Page[v1.Load]](get("/loads")).Items) == 0
		pending := decoded[v1.Page[v1.Mission]](get("/missions?status=pending"))
		lastEvent = pending.LastEvent
		if idle && len(pending.Items) == 0 && t.record.allHave(lastEvent) && t.record.hasEnds() {
			break
		}
		if now := t.record.progress(); now != seen {
			seen, movedAt = now, time.Now()
		}
	}

	missions = map[string]*v1.Mission{}
	for cursor, more := "", true; more; more = cursor != "" {
		page := decoded[v1.Page[v1.Mission]](get("/missions?limit=1000&cursor=" + cursor))
		for _, m := range page.Items {
			missions[m.ID] = &m
		}
		cursor = page.Next
	}
	return missions, lastEvent, ctx.Err()
}
