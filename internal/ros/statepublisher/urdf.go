package statepublisher

import (
	"fmt"
	"html"
	"strings"

	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/model/robot"
	"github.com/milou-robot/milou/msgs"
)

// height is how tall the body is drawn, in metres. A robot file gives none.
const height = 0.2

// urdf draws the body as a cylinder, or as the box round its outline.
func urdf(model *robot.Model, base string, mounts []msgs.TransformStamped) string {
	var centre geom.Point
	shape := fmt.Sprintf(`<cylinder radius="%g" length="%g"/>`, model.Body.Radius, height)
	if !model.Body.Round() {
		box := geom.BoxAround(model.Body.Outline...)
		centre = box.Min.Towards(box.Max, 0.5)
		shape = fmt.Sprintf(`<box size="%g %g %g"/>`, box.Size().X, box.Size().Y, height)
	}

	var text strings.Builder
	base = html.EscapeString(base)
	fmt.Fprintf(&text, `<?xml version="1.0"?>
<robot name="%s">
  <link name="%s">
    <visual>
      <origin xyz="%g %g %g"/>
      <geometry>%s</geometry>
      <material name="body"><color rgba="0.2 0.45 0.75 1"/></material>
    </visual>
  </link>
`, html.EscapeString(model.Name), base, centre.X, centre.Y, height/2, shape)

	for _, mount := range mounts {
		at := msgs.Pose{Position: mount.Transform.Translation, Orientation: mount.Transform.Rotation}
		x, y, yaw := at.Planar()
		fmt.Fprintf(&text, `  <link name="%[1]s"/>
  <joint name="%[1]s_joint" type="fixed">
    <parent link="%[2]s"/>
    <child link="%[1]s"/>
    <origin xyz="%.4[3]f %.4[4]f 0" rpy="0 0 %.5[5]f"/>
  </joint>
`, html.EscapeString(mount.ChildFrameID), base, x, y, yaw)
	}
	return text.String() + "</robot>\n"
}
