package siteedit

import (
	"sync"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/internal/model/site"
	"github.com/milou-robot/milou/internal/proof/floorplan"
)

// reach keeps what is slow to compute about where a robot can drive, for as long as the floors and the robot
// stay the same.
type reach struct {
	key      string
	building *floorplan.Building
	middle   func() []geom.Point // a spot in the main part of the first floor, if the robot has room anywhere
}

func newReach(key string, s *site.Site, model *robot.Model) reach {
	middle := sync.OnceValue(func() []geom.Point { return newSurvey(s.On("")).spots(model.Body, 1) })
	return reach{key, floorplan.New(s, model), middle}
}
