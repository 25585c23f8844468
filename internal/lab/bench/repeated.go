package bench

import (
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/run"
)

// Repeated holds the settings of the benchmarks that repeat seeded runs in the coarse world, where
// a kinematic stand-in replaces the navigator. Its exported methods are those benchmarks.
type Repeated struct {
	Runs     int // the runs of each case
	Seed     uint64
	Progress Progress
}

func (b Repeated) seed(number int) uint64 { return b.Seed<<24 + uint64(number) }

// coarseWorld is a site and a robot model, with the options that run them in the coarse world.
type coarseWorld struct {
	site    *site.Site
	model   *robot.Model
	options run.Options
}

func newCoarseWorld(s *site.Site) (coarseWorld, error) {
	model, err := load.Model("nomad200")
	if err != nil {
		return coarseWorld{}, err
	}
	return coarseWorld{s, model, run.Coarse(s, model)}, nil
}
