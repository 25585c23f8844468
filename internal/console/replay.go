package console

import (
	"bytes"
	"compress/gzip"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/model/calendar"
	"github.com/milou-robot/milou/internal/view/replay"
	"github.com/milou-robot/milou/internal/view/telemetry"
)

// A report has up to maxFrames frames at even intervals, at most two a second, and up to maxLogFrames at the
// entries of its log.
const maxFrames, maxLogFrames = 1500, 10_000

// maxChanges limits the versions of a robot's learned map in a report.
const maxChanges = 20

// replayOpening is what the page of a replay loads first.
type replayOpening struct {
	opening
	At telemetry.Number `json:"at,omitempty"` // the time to show first, in s

	// Began is what the site's clocks showed at the start, in seconds since they showed the start of 1970. Only
	// a rolling recording has it.
	Began telemetry.Number `json:"began,omitempty"`
}

func openingOf(run *replay.Run) replayOpening {
	first := replayOpening{At: telemetry.Number(run.Focus.Seconds()), opening: opening{
		Mode: "replay", Scene: run.Scene, Length: telemetry.Number(run.Length.Seconds()), Flaw: run.Flaw,
	}}
	if began := run.TimeOfDay(0); !began.IsZero() {
		_, offset := began.Zone()
		first.Began = telemetry.Number(calendar.Seconds(began) + float64(offset))
	}
	return first
}

func duration(seconds float64) time.Duration {
	return time.Duration(seconds * float64(time.Second)).Round(time.Millisecond)
}

// Replay returns the API routes of a recording.
func Replay(run *replay.Run) http.Handler {
	routes := http.NewServeMux()
	first := openingOf(run)
	first.Run = rand.Text()
	routes.Handle("GET /api/scene", jsonRoute(func(*http.Request) (any, error) { return first, nil }))
	routes.Handle("GET /api/history", jsonRoute(func(*http.Request) (any, error) { return run.History, nil }))
	routes.Handle("GET /api/frame", jsonRoute(func(r *http.Request) (any, error) {
		frame, err := run.Frame(duration(queryNumber(r, "t")))
		return struct {
			telemetry.Frame
			Run string `json:"run"`
		}{frame, first.Run}, err
	}))
	routes.Handle("GET /api/changes", jsonRoute(func(r *http.Request) (any, error) {
		return run.Changes(duration(queryNumber(r, "t")), int(queryNumber(r, "robot")))
	}))
	return routes
}

// ReportHeading is the text with which every report begins.
const ReportHeading = "<!doctype html>\n<!-- A report of Milou's. -->\n"

// Report returns the page with a run in it, as one file that needs nothing else.
func Report(run *replay.Run) ([]byte, error) {
	data, err := pack(run)
	if err != nil {
		return nil, err
	}
	text := func(name string) string {
		contents, _ := fs.ReadFile(page, name) // an embedded file can always be read
		return string(contents)
	}

	// A module in a data URL has no folder, so each is imported by a bare name.
	modules := map[string]string{}
	names, _ := fs.Glob(page, "*.js")
	for _, name := range names {
		source := strings.ReplaceAll(text(name), `from "./`, `from "`)
		modules[name] = "data:text/javascript;base64," + base64.StdEncoding.EncodeToString([]byte(source))
	}
	imports, err := json.Marshal(map[string]any{"imports": modules})

	return []byte(strings.NewReplacer(
		"<!doctype html>\n", ReportHeading,
		`<link rel="stylesheet" href="style.css">`,
		`<meta http-equiv="Content-Security-Policy" content="default-src 'none';`+
			` script-src 'unsafe-inline' data:; style-src 'unsafe-inline'; img-src data:"><style>`+
			text("style.css")+"</style>",
		`<script type="module" src="main.js"></script>`,
		fmt.Sprintf(`<script type="text/plain" id="report">%s</script>`+
			`<script type="importmap">%s</script><script type="module">import "main.js";</script>`, data, imports),
	).Replace(text("index.html"))), err
}

// sampleChanges returns versions of a robot's learned map that the frames refer to. They are evenly spread,
// and include the first and the last.
func sampleChanges(run *replay.Run, frames []telemetry.Frame, robot int) []telemetry.Changes {
	var times []time.Duration // of the first frame that shows each version
	var last *telemetry.Number
	for _, frame := range frames {
		learned := frame.Robots[robot].Learned
		if learned != nil && (last == nil || *learned != *last) {
			times, last = append(times, duration(float64(frame.Time))), learned
		}
	}

	sample := []telemetry.Changes{}
	count := min(len(times), maxChanges)
	for i := range count {
		changes, _ := run.Changes(times[i*(len(times)-1)/max(count-1, 1)], robot) // its frame has been read
		sample = append(sample, changes)
	}
	return sample
}

// pack returns a run as compressed JSON in base64, so that no name in it can be taken for markup.
func pack(run *replay.Run) (string, error) {
	times := []time.Duration{run.Focus, run.Length}
	for t := time.Duration(0); t < run.Length; t += max(run.Length/maxFrames, time.Second/2) {
		times = append(times, t.Truncate(time.Second/10))
	}
	for i := 0; i < len(run.History.Entries); i += len(run.History.Entries)/maxLogFrames + 1 {
		times = append(times, duration(float64(run.History.Entries[i].Time)))
	}
	slices.Sort(times)

	var frames []telemetry.Frame
	first := openingOf(run)
	for _, t := range slices.Compact(times) {
		if frame, err := run.Frame(t); err == nil {
			frames = append(frames, frame)
		} else if first.Flaw == "" {
			first.Flaw = err.Error()
		}
	}
	if frames == nil {
		return "", errors.New(first.Flaw)
	}

	changes := make([][]telemetry.Changes, len(run.Scene.Robots))
	for robot := range changes {
		changes[robot] = sampleChanges(run, frames, robot)
	}

	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	err := json.NewEncoder(packer).Encode(map[string]any{
		"opening": first, "history": run.History, "frames": frames, "changes": changes,
	})
	err = errors.Join(err, packer.Close())
	return base64.StdEncoding.EncodeToString(packed.Bytes()), err
}
