package survey_test

import (
	"math"
	"strings"
	"testing"
	"time"

	"go.uber.org/zap"

	"github.com/milou-robot/milou/bus/local"
	"github.com/milou-robot/milou/internal/device/survey"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/rosmsg/tf"
	"github.com/milou-robot/milou/msgs"
)

func describe(t *testing.T, urdf string) (*survey.Robot, error) {
	t.Helper()
	b := local.New(zap.NewNop())
	port := b.Port("base")
	s := survey.Start(b.Port("doctor"))
	msgs.OdometryTopic.Publisher(port)(msgs.Odometry{ChildFrameID: "r1/base_link"})
	msgs.ScanTopic.Publisher(port)(msgs.LaserScan{
		Header: msgs.Header{FrameID: "laser"}, AngleIncrement: math.Pi / 180, Ranges: make([]float32, 181),
		RangeMin: 0.1, RangeMax: 100,
	})
	msgs.StaticFramesTopic.Publisher(port)(msgs.TFMessage{Transforms: []msgs.TransformStamped{
		tf.Transform(msgs.Header{FrameID: "r1/base_link"}, "laser", geom.NewPose(0.1, 0, -math.Pi/2)),
	}})
	b.RunUntil(time.Second)
	if err := s.Missing(); err == nil || !strings.Contains(err.Error(), "robot_description") {
		t.Errorf("with no URDF: %v", err)
	}

	msgs.DescriptionTopic.Publisher(port)(msgs.String{Data: urdf})
	b.RunUntil(2 * time.Second)
	return s.Robot("")
}

func TestTheRobotFileEnclosesEveryLink(t *testing.T) {
	r, err := describe(t, `<robot name="my cart: {x}">
  <link name="floor"/>
  <link name="base_link"><collision><geometry><box size="0.6 0.3 0.2"/></geometry></collision></link>
  <link name="wheel"><collision><geometry><cylinder radius="0.1" length="0.04"/></geometry></collision></link>
  <link name="mast"><collision><geometry><mesh filename="mast.stl"/></geometry></collision></link>
  <joint><parent link="floor"/><child link="base_link"/><origin xyz="1 0 0.1" rpy="0 0 1"/></joint>
  <joint><parent link="base_link"/><child link="wheel"/><origin xyz="-0.25 0.2 0" rpy="1.5708 0 0"/></joint>
</robot>`)
	if err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{
		`name: "my_cart_x_"`, "[[0.300, 0.220], [-0.350, 0.220], [-0.350, -0.150], [0.300, -0.150]]",
		"rays: 181, span: 180deg, range: [0.10, 30.00], mount: [0.100, 0.000, 0.0deg]",
	} {
		if got := strings.ReplaceAll(r.File(nil), "-0.0deg", "0.0deg"); !strings.Contains(got, want) {
			t.Errorf("no %s in\n%s", want, got)
		}
	}
	if _, err := r.Model(); err != nil || len(r.Remarks) != 1 || !strings.Contains(r.Remarks[0], "mast") {
		t.Errorf("%v, %v", err, r.Remarks)
	}
}

func TestAURDFThatGivesNoBodyIsRefusedWithTheRemedy(t *testing.T) {
	for _, urdf := range []string{"<robot", `<robot><link name="base_link"/></robot>`} {
		if _, err := describe(t, urdf); err == nil || !strings.Contains(err.Error(), "by hand") {
			t.Errorf("%s: %v", urdf, err)
		}
	}
}
