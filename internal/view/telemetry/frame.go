package telemetry

import (
	"math"
	"slices"
	"time"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/run/missionclient"
	"github.com/milou-robot/milou/msgs"
)

// The limits on a frame's size.
const (
	maxRays      = 240 // rays of a scan
	maxWaypoints = 300 // points of a route
)

// Frame is one moment of a run, as the page draws it. Times are seconds from the start.
type Frame struct {
	Time   Number       `json:"t"`
	Robots []RobotFrame `json:"robots"`
	World  *WorldFrame  `json:"world,omitempty"` // only from the built-in simulator
	Lifts  []LiftFrame  `json:"lifts,omitempty"`
}

// WorldFrame is the ground truth about what no map shows.
type WorldFrame struct {
	ShutDoors []string   `json:"shut_doors,omitempty"`
	Obstacles []Obstacle `json:"obstacles,omitempty"`
}

// Obstacle is a polygon if it has an outline, and otherwise a disc.
type Obstacle struct {
	Outline []Point `json:"outline,omitempty"`
	At      Point   `json:"at"`
	Radius  Number  `json:"radius"`
	Person  bool    `json:"person,omitempty"`
	Floor   string  `json:"floor,omitempty"`
}

// RobotFrame is one robot's part of a frame.
type RobotFrame struct {
	Heard Number `json:"heard"` // the time of the navigator's last status; negative if there is none
	Pose  Pose   `json:"pose"`
	Truth *Pose  `json:"truth,omitempty"`

	// Floor is that of Pose, and TrueFloor that of Truth. Lift is the lift that the robot is in.
	Floor     string `json:"floor,omitempty"`
	TrueFloor string `json:"true_floor,omitempty"`
	Lift      string `json:"lift,omitempty"`

	// Learned is the time of the robot's latest Changes. It is nil if the robot knows of no change.
	Learned *Number `json:"learned,omitempty"`

	State        string `json:"state"`
	Satisfaction Number `json:"satisfaction"`
	Adequacy     Number `json:"adequacy"`
	Goodness     Number `json:"goodness"`
	Competence   Number `json:"competence"`
	Conflict     Number `json:"conflict"`
	Trouble      string `json:"trouble"`
	Remedy       string `json:"remedy"`
	ToGo         Number `json:"to_go"`
	Uncertainty  Number `json:"uncertainty"`

	ShutDoors  []string          `json:"shut_doors,omitempty"`
	Route      []Point           `json:"route,omitempty"`
	Echoes     []Number          `json:"echoes,omitempty"` // by sonar
	Hits       []Point           `json:"hits,omitempty"`   // in the lidar's frame
	Behaviours map[string]Number `json:"behaviours"`
	Preference Preference        `json:"preference"`

	Hold    string  `json:"hold"`
	Stopped bool    `json:"stopped"`
	Battery *Number `json:"battery,omitempty"`

	Mind
}

// Preference is the navigator's grade for each candidate arc, as in msgs.Preference.
type Preference struct {
	Speeds []Number `json:"speeds,omitempty"`
	Turns  []Number `json:"turns,omitempty"`
	Grades []int    `json:"grades,omitempty"`
	Chosen Point    `json:"chosen"` // the chosen speed and turn rate
}

// Mind is the deliberator's part of a frame.
type Mind struct {
	Mission  string `json:"mission"`
	Step     string `json:"step"`
	Reason   string `json:"reason"`
	Activity string `json:"activity"`
	Pending  uint32 `json:"pending"`
	PausedBy string `json:"paused_by,omitempty"`
	Mode     string `json:"mode,omitempty"` // the team's, unless that is work

	Prompt *Prompt `json:"prompt,omitempty"`
	Loads  []Load  `json:"loads,omitempty"` // those of the whole team

	Desires    []Desire    `json:"desires,omitempty"`
	Objectives []Objective `json:"objectives,omitempty"`
	Activities []Activity  `json:"activities,omitempty"`
}

// Desire is a pending mission.
type Desire struct {
	ID         string `json:"id"`
	Name       string `json:"name"`
	Lead       string `json:"lead"` // if this is help, the robot whose mission it is part of
	Importance Number `json:"importance"`
	Due        Number `json:"due"`
	Finish     Number `json:"finish"`
	Misfit     string `json:"misfit"`
	Paused     bool   `json:"paused,omitempty"`
}

// Prompt is a question that a robot waits to have answered.
type Prompt struct {
	ID       string   `json:"id"`
	Place    string   `json:"place"`
	Text     string   `json:"text"`
	Choices  []string `json:"choices"`
	TimeLeft Number   `json:"time_left"`
}

// Load is a load that is on the books.
type Load struct {
	ID       string `json:"id"`
	Text     string `json:"text"`
	Stranded string `json:"stranded,omitempty"` // why its mission ended with it aboard
}

// Objective is a node of the intention tree. It is listed after its parent.
type Objective struct {
	Name        string `json:"name"`
	Parent      string `json:"father"`
	Text        string `json:"text"`
	Unreachable string `json:"unreachable"`
}

// Activity is an entry of the timetable.
type Activity struct {
	Kind    string `json:"kind"`
	Mission string `json:"mission"`
	Step    string `json:"step"`
	Start   Number `json:"start"`
	End     Number `json:"end"`
}

// Frame converts the state to the form that the page draws.
func (s *State) Frame(scene *Scene) Frame {
	frame := Frame{Time: Number(s.Now.Seconds()), Lifts: s.liftFrames()}
	for i := range s.robots {
		frame.Robots = append(frame.Robots, s.robot(&s.robots[i], len(scene.Robots[i].Sonars), scene.Floors))
	}

	if s.world != nil {
		frame.World = &WorldFrame{ShutDoors: s.world.ShutDoors}
		for _, o := range s.world.Obstacles {
			shape := Obstacle{
				At: Point{Number(o.X), Number(o.Y)}, Radius: Number(o.Radius), Person: o.Person, Floor: o.Floor,
			}
			for i := 1; i < len(o.Outline); i += 2 {
				shape.Outline = append(shape.Outline, Point{Number(o.Outline[i-1]), Number(o.Outline[i])})
			}
			frame.World.Obstacles = append(frame.World.Obstacles, shape)
		}
	}
	return frame
}

func (s *State) robot(r *robotState, sonars int, floors []Floor) RobotFrame {
	status := &r.status
	p := &r.preference
	f := RobotFrame{
		Heard: Number(r.heard.Seconds()), Pose: PoseOf(geom.NewPose(status.Pose.Planar())), State: status.State,
		Satisfaction: Number(status.Satisfaction), Adequacy: Number(status.Adequacy),
		Goodness: Number(status.Goodness), Competence: Number(status.Competence),
		Conflict: Number(status.Conflict),
		Trouble:  status.Reason, Remedy: status.Remedy, ShutDoors: status.ShutDoors,
		ToGo: Number(status.DistanceToGo), Uncertainty: Number(status.Uncertainty),
		Floor: status.Floor, Lift: status.Lift,

		Route: route(r.path.Poses), Echoes: numbers(r.sonars[:min(sonars, maxSonars)]), Hits: hits(&r.scan),
		Behaviours: map[string]Number{},
		Preference: Preference{
			Speeds: numbers(p.Speeds), Turns: numbers(p.Turns), Chosen: Point{Number(p.Speed), Number(p.Turn)},
		},
		Hold: r.skills.Hold, Stopped: r.skills.EmergencyStop, Mind: s.mind(r), Learned: r.learned,
	}

	for _, a := range status.Behaviours {
		f.Behaviours[a.Behaviour] = Number(a.Degree)
	}
	for _, grade := range p.Grades {
		f.Preference.Grades = append(f.Preference.Grades, int(grade))
	}
	if r.truth != nil {
		f.Truth = new(PoseOf(geom.NewPose(r.truth.Pose.Planar())))
		if level := r.truth.Level(); level >= 0 && level < len(floors) {
			f.TrueFloor = floors[level].Name
		}
	}
	if r.battery != nil {
		f.Battery = new(Number(*r.battery))
	}
	return f
}

func numbers(values []float32) (all []Number) {
	for _, v := range values {
		all = append(all, Number(v))
	}
	return all
}

func route(poses []msgs.PoseStamped) (points []Point) {
	for i, stride := 0, len(poses)/maxWaypoints+1; i < len(poses)+stride-1; i += stride {
		at := poses[min(i, len(poses)-1)].Pose.Position
		points = append(points, Point{Number(at.X), Number(at.Y)})
	}
	return points
}

func hits(scan *msgs.LaserScan) (points []Point) {
	for i := 0; i < len(scan.Ranges); i += (len(scan.Ranges) + maxRays - 1) / maxRays {
		if r := scan.Ranges[i]; r >= scan.RangeMin && r <= scan.RangeMax && !math.IsInf(float64(r), 0) {
			angle := float64(scan.AngleMin + scan.AngleIncrement*float32(i))
			points = append(points, PointOf(geom.Direction(angle).Scale(float64(r))))
		}
	}
	return points
}

func (s *State) mind(r *robotState) Mind {
	after := func(stamp time.Duration, seconds float64) Number {
		return Number((stamp - s.origin).Seconds() + seconds)
	}

	a := &r.agenda
	mind := Mind{Mission: a.Mission, Step: a.Step, Reason: a.Reason, Activity: a.Activity, Pending: a.Pending}
	for _, d := range a.Desires {
		mind.Desires = append(mind.Desires, Desire{
			d.ID, d.Name, d.Lead, Number(d.Importance), after(a.Header.Stamp, d.TimeLeft),
			after(a.Header.Stamp, d.ExpectedFinish), d.Misfit, d.Paused,
		})
	}
	mind.PausedBy = a.PausedBy
	if a.Mode != msgs.ModeWork {
		mind.Mode = a.Mode
	}
	if p := &r.prompt; p.ID != "" {
		mind.Prompt = &Prompt{p.ID, p.Place, p.Text, p.Choices, Number(p.TimeLeft)}
	}
	for _, load := range r.loads.Loads {
		mind.Loads = append(mind.Loads, Load{load.ID, missionclient.LoadOf(load).String(), load.Stranded})
	}
	for _, o := range r.board.Objectives {
		mind.Objectives = append(mind.Objectives, Objective{o.Name, o.Father, o.Parameters, o.Unreachable})
	}

	// The timetable is as old as the last deliberation, so it may have missions that have ended.
	stamp := r.timetable.Header.Stamp
	whole := int(a.Pending) == len(a.Desires)
	for _, entry := range r.timetable.Activities {
		pending := slices.ContainsFunc(a.Desires, func(d msgs.Desire) bool { return d.Name == entry.Mission })
		if pending || !whole || a.Pending > 0 && entry.Kind == msgs.ActivityCharge {
			mind.Activities = append(mind.Activities,
				Activity{entry.Kind, entry.Mission, entry.Step, after(stamp, entry.Start), after(stamp, entry.End)})
		}
	}
	return mind
}
