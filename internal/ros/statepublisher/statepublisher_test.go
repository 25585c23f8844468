package statepublisher_test

import (
	"encoding/xml"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/hardware"
	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/ros/statepublisher"
	"github.com/milou-robot/milou/internal/rosmsg/tf"
	"github.com/milou-robot/milou/msgs"
)

type sonars struct{}

func (sonars) Echoes() ([]hardware.Echo, error) { return make([]hardware.Echo, 16), nil }
func (sonars) LidarFrames(int) []string         { return nil }

func TestTheDescriptionGivesWayToOneThatComesLate(t *testing.T) {
	model, err := load.Model("p3dx")
	if err != nil {
		t.Fatal(err)
	}
	model.Name = `R&D "<1>"`

	b := local.New(zap.NewNop())
	statepublisher.Start(b.Port("skills"), model, sonars{})
	msgs.OdometryTopic.Publisher(b.Port("base"))(msgs.Odometry{})

	// join returns what a node learns that starts a while from now.
	join := func() (tree *tf.Tree, urdfs []string) {
		b.RunUntil(b.Now() + 3*time.Second)
		tree = tf.Listen(b.Port("late"))
		msgs.DescriptionTopic.Subscribe(b.Port("late"), func(m msgs.String) { urdfs = append(urdfs, m.Data) })
		b.RunUntil(b.Now())
		return tree, urdfs
	}

	tree, urdfs := join()
	var urdf struct {
		Name   string     `xml:"name,attr"`
		Joints []struct{} `xml:"joint"`
	}
	if err := xml.Unmarshal([]byte(urdfs[0]), &urdf); err != nil || urdf.Name != model.Name ||
		len(urdf.Joints) != 16 {
		t.Errorf("got %+v, %v", urdf, err)
	}
	if mount, _ := tree.Find("sonar_0", "base_link"); mount.Distance(geom.Point{X: 0.069, Y: 0.136}) > 1e-9 {
		t.Errorf("sonar 0 is at %v", mount)
	}

	msgs.DescriptionTopic.Publisher(b.Port("base"))(msgs.String{Data: "its own"})
	msgs.StaticFramesTopic.Publisher(b.Port("base"))(msgs.TFMessage{Transforms: []msgs.TransformStamped{
		tf.Transform(msgs.Header{FrameID: "base_link"}, "wheel", geom.Pose{}),
	}})
	tree, urdfs = join()
	if tree.Describes("sonar_0") || urdfs[0] != "its own" || urdfs[1] != "its own" {
		t.Errorf("it did not give way: %q", urdfs)
	}
}
