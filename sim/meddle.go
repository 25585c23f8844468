package sim

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

const (
	boxSide  = 0.5 // m
	maxBoxes = 200 // the most that may be dropped
)

// meddle serves sim/meddle, which changes the simulated world for fault injection. The change is
// published at once, even while the clock is paused.
func (s *Simulator) meddle(request msgs.MeddleRequest, reply func(msgs.MeddleResponse)) {
	w := s.building.floor(cmp.Or(request.Floor, s.world.site.Floor))
	if door := slices.Index(s.building.site.DoorNames(), request.Door); door >= 0 {
		w = s.building.floor(s.building.site.Doors[door].Floor)
	}
	outcome, err := w.meddle(request)
	if err != nil {
		reply(msgs.MeddleResponse{Message: err.Error()})
		return
	}

	header := msgs.Header{Stamp: s.port.Now(), FrameID: msgs.MapFrame}
	s.advanceWorld(header, s.world.age)
	s.showWorld(header)
	reply(msgs.MeddleResponse{Success: true, Message: outcome})
}

func (w *world) meddle(request msgs.MeddleRequest) (outcome string, _ error) {
	at := geom.Point{X: request.X, Y: request.Y}

	switch door := slices.Index(w.site.DoorNames(), request.Door); {
	case request.Door != "" && door < 0:
		return "", errors.New(text.Unknown("door", request.Door, w.site.DoorNames()))
	case request.Door != "":
		w.closing[door] = request.Shut
		return "door " + request.Door + either(request.Shut, " shuts, once no robot is in it", " opens"), nil

	case request.ClearBoxes:
		w.obstacles, w.present = w.obstacles[:w.given], w.present[:w.given]
		w.shown = false
		w.gatherSolids()
		return "the boxes are gone", nil

	case !request.DropBox:
		return "", errors.New("nothing is asked; set door, drop_box or clear_boxes")
	case !w.site.Bounds.Contains(at):
		return "", fmt.Errorf("%s is outside the site", text.Position(at.X, at.Y))
	case len(w.obstacles)-w.given == maxBoxes:
		return "", fmt.Errorf("there are %d boxes, which is the limit; clear them", maxBoxes)
	default:
		box := geom.BoxAround(at).Grow(boxSide / 2).Outline()
		w.obstacles = append(w.obstacles, scenario.Obstacle{Polygon: box, Vanishes: scenario.Never})
		w.present = append(w.present, false)
		return "a box is put down at " + text.Position(at.X, at.Y) + ", once no robot is there", nil
	}
}

// showWorld publishes the doors, obstacles and people, if they may have changed since they were last
// published.
func (s *Simulator) showWorld(header msgs.Header) {
	if !slices.ContainsFunc(s.building.floors, func(w *world) bool { return !w.shown || len(w.walkers) > 0 }) {
		return
	}
	truth := msgs.World{Header: header}
	for _, w := range s.building.floors {
		w.show(&truth)
	}
	s.publishWorld(truth)
}

// show adds what is on this floor to a message.
func (w *world) show(truth *msgs.World) {
	floor := w.site.Floor
	for i, door := range w.site.Doors {
		if w.shut[i] {
			truth.ShutDoors = append(truth.ShutDoors, door.Name)
		}
	}
	for i, o := range w.obstacles {
		if !w.present[i] {
			continue
		}
		shape := msgs.Obstacle{X: o.Circle.Centre.X, Y: o.Circle.Centre.Y, Radius: o.Circle.Radius, Floor: floor}
		for _, corner := range o.Polygon {
			shape.Outline = append(shape.Outline, corner.X, corner.Y)
		}
		truth.Obstacles = append(truth.Obstacles, shape)
	}
	for i := range w.walkers {
		if person := &w.walkers[i]; person.present {
			truth.Obstacles = append(truth.Obstacles,
				msgs.Obstacle{X: person.at.X, Y: person.at.Y, Radius: person.Radius, Person: true, Floor: floor})
		}
	}

	w.shown = true
}
