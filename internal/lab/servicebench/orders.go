package servicebench

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// The conditions under which orders are timed.
const (
	Drive = "drive" // milou drive, against an emulated Pioneer
	Sim   = "sim"   // a simulated robot, at the speed of real time
	Team  = "team"  // three of those
)

// wardRooms is how many rooms the ward has on each side of its corridor.
const wardRooms = 6

// Orders times the orders of many clients while many missions are pending.
type Orders struct {
	Program    string // the path of milou
	Conditions []string
	Clients    int
	Pending    int           // missions, up to the size of one batch
	Pause      time.Duration // from one order of a client to its next
	Length     time.Duration // of the steady load; the other loads take a share of it
	Seed       uint64
	Progress   func(done, total int)
}

// Run times each condition with a program of its own.
func (b Orders) Run(ctx context.Context) (*OrdersReport, error) {
	report := &OrdersReport{
		Clients: b.Clients, Pending: b.Pending, Pause: b.Pause.Seconds(), Misses: []string{},
	}
	for i, condition := range b.Conditions {
		b.Progress(i, len(b.Conditions))
		err := inFolder("", func(folder string) error {
			return b.serve(ctx, condition, folder, func(service *child) error {
				rows, err := newCrowd(b, service).measure(ctx)
				report.add(condition, rows)
				return err
			})
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", condition, err)
		}
	}
	return report, nil
}

// serve calls a function while the program serves a condition.
func (b Orders) serve(ctx context.Context, condition, folder string, use func(*child) error) (err error) {
	port := filepath.Join(folder, "serial")
	robot := fmt.Sprintf("model: p3dx\ndriver: {name: pioneer, port: %q}\n", port)
	robots := 1
	if condition == Team {
		robots = 3
	}
	files := map[string]string{"robot.yaml": robot, "ward.yaml": ward(robots)}
	if err := writeFiles(folder, files); err != nil {
		return err
	}

	command := []string{"sim", "--speed", "1"}
	if condition == Drive {
		command = []string{"drive"}
		emulator, err := startChild(b.Program, folder, nil, "emulate", "pioneer", "ward.yaml")
		if err != nil {
			return err
		}
		defer func() { _ = emulator.kill() }() // if it had ended, the robot has not driven, which is a miss
		if err := emulator.await(ctx, func() bool { _, err := os.Stat(port); return err == nil }); err != nil {
			return err
		}
	}

	service, err := startChild(b.Program, folder, nil,
		append(command, "ward.yaml", "--console", "--state", "state", "--listen", "127.0.0.1:0")...)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, service.kill()) }()
	if err := service.awaitHealth(ctx); err != nil {
		return err
	}
	return use(service)
}

// ward returns a scenario with a corridor of 2.4 m, and rooms of 4 m square on both sides of it.
func ward(robots int) string {
	const side, corridor, door = 4.0, 2.4, 1.2
	const length, width = wardRooms * side, 2*side + corridor

	var walls, places, team strings.Builder
	wall := func(x1, y1, x2, y2 float64) { fmt.Fprintf(&walls, "    - [%g, %g, %g, %g]\n", x1, y1, x2, y2) }
	wall(0, 0, 0, width)
	wall(length, 0, length, width)
	for row, y := range [][2]float64{{0, side}, {width, side + corridor}} {
		back, front := y[0], y[1]
		wall(0, back, length, back)
		for i := range wardRooms {
			x := float64(i) * side
			wall(x, front, x+(side-door)/2, front)
			wall(x+(side+door)/2, front, x+side, front)
			if i > 0 {
				wall(x, back, x, front)
			}
			fmt.Fprintf(&places, "    %s: {at: [%g, %g]}\n", room(row*wardRooms+i), x+side/2, (back+front)/2)
		}
	}
	for i := range robots {
		fmt.Fprintf(&team, "  - {name: r%d, model: robot.yaml, start: [%d, %g, 0], capacity: 4}\n",
			i+1, 2+8*i, width/2)
	}
	return fmt.Sprintf("site:\n  bounds: [0, 0, %g, %g]\n  walls:\n%s  places:\n%srobots:\n%s",
		length, width, &walls, &places, &team)
}

func room(index int) string { return fmt.Sprintf("room-%d", index+1) }
