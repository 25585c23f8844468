// Command driver is milou with a driver of its own, for a toy robot that lives in
// this file: it rolls as it is told, and its sonars find one wall. For a
// real robot, Exchange would read and write a link.Line instead.
//
//	go run ./examples/driver doctor examples/driver/errand.yaml
//	go run ./examples/driver drive examples/driver/errand.yaml
package main

import (
	"math"

	"github.com/milou-robot/milou/cmd/milou/cli"
	"github.com/milou-robot/milou/hardware"
)

func main() {
	cli.Main(hardware.Driver{
		Name:    "toy",
		Options: []hardware.Option{{Name: "wall", Help: "the x of its wall", Default: "3", Least: 1, Most: 100}},
		Open: func(config hardware.Config) (hardware.Devices, error) {
			t := &toy{config: config, state: hardware.Odometry{Stamp: config.Now()}}
			return hardware.Devices{Wheels: t, Sonar: t, Link: t}, nil
		},
	})
}

type toy struct {
	config hardware.Config
	state  hardware.Odometry
}

// Exchange is called every 20 ms, and must not block.
func (t *toy) Exchange() {
	s, now := &t.state, t.config.Now()
	dt := (now - s.Stamp).Seconds()
	s.X += s.Velocity.Linear * dt * math.Cos(s.Yaw)
	s.Y += s.Velocity.Linear * dt * math.Sin(s.Yaw)
	s.Yaw += s.Velocity.Angular * dt
	s.Stamp = now
}

func (t *toy) Drive(v hardware.Velocity) error {
	t.state.Velocity = v
	return nil
}

func (t *toy) Odometry() (hardware.Odometry, error) { return t.state, nil }

func (t *toy) Echoes() (echoes []hardware.Echo, err error) {
	sin, cos := math.Sincos(t.state.Yaw)
	for _, mount := range t.config.Sonars {
		gap := t.config.Number("wall") - (t.state.X + mount.X*cos - mount.Y*sin)
		slant := math.Abs(math.Remainder(t.state.Yaw+mount.Yaw, 2*math.Pi)) - t.config.Cone/2

		echo := hardware.Echo{Stamp: t.state.Stamp, Range: math.Inf(1)} // nothing heard
		if slant < math.Pi/4 {
			echo.Range = gap / math.Cos(max(slant, 0))
		}
		echoes = append(echoes, echo)
	}
	return echoes, nil
}

func (*toy) Health() (warning, note string) { return "", "" }

func (*toy) Close() error { return nil }
