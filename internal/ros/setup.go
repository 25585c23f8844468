package ros

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/milou-robot/milou/examples"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/geom/grid"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/model/task"
	"github.com/milou-robot/milou/internal/run/reload"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/job"
)

// CommonParameters are the parameters that every node has.
type CommonParameters struct {
	Site  string    // a scenario, site or map file; "topic"; or empty for the built-in factory
	Robot string    // a built-in model or a robot file; or empty for the scenario's
	Start []float64 // x, y and yaw; or empty for the scenario's
	Floor string    // of the start; or empty for the scenario's
	Team  bool      // the robot works with others

	// Namespace is the node's namespace. Its last part is the robot's name in a team.
	Namespace string
}

// Setup is a scenario of which parts may be unknown.
type Setup struct {
	scenario.Scenario      // its robot's model may be nil
	StartKnown        bool // the robot's start pose is known
	Warnings          []*yamlfile.Problem

	// Member is the robot's name in its team, and is empty if it has none.
	Member string

	// Follower is set for each robot of a scenario but the first, whose simulator runs the lifts.
	Follower bool

	// Files are those that the site was read from. Their paths are sources.
	Files   reload.Files
	sources []string
}

// Resolved returns the parameters with each path in one form, however it was written.
func (c CommonParameters) Resolved() CommonParameters {
	c.Site, c.Robot = resolvePath(c.Site), resolvePath(c.Robot)
	return c
}

// resolvePath makes a file's path absolute, and leaves a built-in name alone. It also expands "~",
// which a shell leaves as it is in a parameter.
func resolvePath(name string) string {
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(name, "~/") {
		name = home + name[1:]
	}
	if full, err := filepath.Abs(name); err == nil && strings.ContainsAny(name, "./") {
		return full
	}
	return name
}

// Read reads the files that the parameters name. The planners are added to the site's jobs.
func (c CommonParameters) Read(planners ...job.Planner) (*Setup, error) {
	file, err := c.siteFile(planners)
	if err != nil {
		return nil, err
	}

	s := &Setup{Warnings: file.Warnings, sources: file.Sources}
	s.GiveUpAfter = task.DefaultGiveUpAfter
	s.World.Events = file.Shut
	switch {
	case file.Scenario != nil:
		s.Scenario, s.StartKnown = *file.Scenario, true
	case file.Site != nil:
		s.Site = file.Site
		if s.Site.Reserve != nil {
			s.World.Battery = s.Site.Reserve.Battery
		}
	case file.Map != nil:
		s.Site = file.Map.Site()
		if s.Site.Map.Count(grid.Free) == 0 {
			err = errors.New(load.NoFreeCell)
		}
		if err = cmp.Or(err, grid.CheckExtent(s.Site.Bounds)); err != nil {
			return nil, fmt.Errorf("%s: %w", c.Site, err)
		}
	default:
		return nil, fmt.Errorf("%s: parameter site takes a scenario, a site or a map, and this is none", c.Site)
	}

	if err := c.joinTeam(s); err != nil {
		return nil, err
	}
	if c.Robot != "" {
		given := s.Robot.Model
		if s.Robot.Model, err = load.Model(c.Robot); err != nil {
			return nil, err
		}
		if own := *s.Robot.Model; given != nil && own.Capacity == 0 { // the scenario's capacity still holds
			own.Capacity = given.Capacity
			s.Robot.Model = &own
		}
	}
	return s, c.placeRobot(s)
}

// joinTeam names a robot of a team, and picks it from a scenario that has several. Only the
// scenario's first robot keeps the missions, so that they are sent once.
func (c CommonParameters) joinTeam(s *Setup) error {
	if !c.Team && len(s.Mates) == 0 {
		return nil
	}
	if s.Member = strings.Trim(path.Base(c.Namespace), "/."); s.Member == "" {
		return errors.New("a robot of a team is named by its namespace; give it one, as in -r __ns:=/fred")
	}
	if len(s.Mates) == 0 {
		s.Robot.Name = s.Member
		return nil
	}

	index := slices.Index(s.Names(), s.Member)
	if index < 0 {
		return fmt.Errorf("%s: the namespace picks one of the team: %s", c.Site,
			text.Unknown("robot", s.Member, s.Names()))
	}
	s.Scenario = *s.ForRobot(index)
	if s.Follower = index > 0; s.Follower {
		s.Missions = nil
	}
	return nil
}

func (c CommonParameters) siteFile(planners []job.Planner) (load.File, error) {
	switch c.Site {
	case "":
		return load.Parse("factory.yaml", []byte(examples.Factory))
	case load.MapTopic:
		return load.File{Site: new(site.Site).WithMap(nil)}, nil
	default:
		return load.Read(c.Site, planners...)
	}
}

func (c CommonParameters) placeRobot(s *Setup) error {
	if c.Floor != "" && !slices.Contains(s.Site.FloorNames(), c.Floor) {
		return fmt.Errorf("parameter floor: %s", text.Unknown("floor", c.Floor, s.Site.FloorNames()))
	}
	s.Robot.Floor = s.Site.On(cmp.Or(c.Floor, s.Robot.Floor)).Floor

	switch {
	case len(c.Start) == 0:
		// With nothing to localise by, the map frame starts where the robot does.
		s.StartKnown = s.StartKnown || s.Site.Map == nil && len(s.Site.Walls) == 0 && !s.Site.AwaitsMap
		return nil
	case len(c.Start) != 3:
		return fmt.Errorf("parameter start takes x, y and yaw, not %v", c.Start)
	}

	s.Robot.Start, s.StartKnown = geom.NewPose(c.Start[0], c.Start[1], geom.Wrap(c.Start[2])), true
	if bounds := s.Site.On(s.Robot.Floor).Bounds; !s.Site.AwaitsMap && !bounds.Contains(s.Robot.Start.Point) {
		return fmt.Errorf("parameter start is out of bounds; the site spans x %.6g to %.6g and y %.6g to %.6g",
			bounds.Min.X, bounds.Max.X, bounds.Min.Y, bounds.Max.Y)
	}
	return nil
}

// Model returns the robot, for a node that needs one.
func (s *Setup) Model() (*robot.Model, error) {
	if s.Robot.Model == nil {
		return nil, errors.New("parameter robot is missing; name a built-in model or a robot file")
	}
	return s.Robot.Model, nil
}

// Simulatable returns the scenario, if enough of it is known to simulate it.
func (s *Setup) Simulatable() (*scenario.Scenario, error) {
	model, err := s.Model()
	walls := s.Site.On(s.Robot.Floor).Solids()
	switch {
	case err != nil:
		return nil, err
	case s.Site.AwaitsMap:
		return nil, errors.New("the simulator cannot take its map from a topic; name a file in parameter site")
	case !s.StartKnown:
		return nil, errors.New("parameter start is missing; give the robot's x, y and yaw")
	case walls.Touches(model.Body, s.Robot.Start):
		return nil, errors.New("the robot starts in a wall;" +
			" move parameter start so that its body is on free floor")
	default:
		return &s.Scenario, nil
	}
}
