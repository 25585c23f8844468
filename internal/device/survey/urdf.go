package survey

import (
	"encoding/xml"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/milou-robot/milou/internal/geom"
)

// The parts of a URDF that give the body's shape.
type (
	urdf struct {
		Name  string `xml:"name,attr"`
		Links []struct {
			Name       string  `xml:"name,attr"`
			Collisions []solid `xml:"collision"`
			Visuals    []solid `xml:"visual"`
		} `xml:"link"`
		Joints []joint `xml:"joint"`
	}
	joint struct {
		Parent linkName `xml:"parent"`
		Child  linkName `xml:"child"`
		Origin origin   `xml:"origin"`
	}
	linkName struct {
		Link string `xml:"link,attr"`
	}
	origin struct {
		XYZ vector `xml:"xyz,attr"`
		RPY vector `xml:"rpy,attr"`
	}
	solid struct {
		Origin   origin     `xml:"origin"`
		Box      *primitive `xml:"geometry>box"`
		Cylinder *primitive `xml:"geometry>cylinder"`
		Sphere   *primitive `xml:"geometry>sphere"`
	}
	primitive struct {
		Size   vector  `xml:"size,attr"`
		Radius float64 `xml:"radius,attr"`
		Length float64 `xml:"length,attr"`
	}
	vector [3]float64
)

// UnmarshalText reads three numbers.
func (v *vector) UnmarshalText(text []byte) error {
	_, err := fmt.Sscan(string(text), &v[0], &v[1], &v[2])
	return err
}

// turned returns the vector after a turn about one of the axes.
func (v vector) turned(axis int, angle float64) vector {
	i, j := (axis+1)%3, (axis+2)%3
	p := geom.Point{X: v[i], Y: v[j]}.Turn(geom.Direction(angle))
	v[i], v[j] = p.X, p.Y
	return v
}

// toParent takes a point from the frame that the origin places into the frame that it is given in.
func (o origin) toParent(v vector) vector {
	v = v.turned(0, o.RPY[0]).turned(1, o.RPY[1]).turned(2, o.RPY[2])
	return vector{v[0] + o.XYZ[0], v[1] + o.XYZ[1], v[2] + o.XYZ[2]}
}

func (o origin) toChild(v vector) vector {
	v = vector{v[0] - o.XYZ[0], v[1] - o.XYZ[1], v[2] - o.XYZ[2]}
	return v.turned(2, -o.RPY[2]).turned(1, -o.RPY[1]).turned(0, -o.RPY[0])
}

// corners returns points that enclose a solid, in its link's frame. A mesh has none.
func (s solid) corners() (points []vector) {
	const sides = 32

	for _, end := range []float64{-0.5, 0.5} {
		for i := range sides {
			rim := geom.Direction(2 * math.Pi * float64(i) / sides)
			switch {
			case s.Box != nil:
				size := s.Box.Size
				points = append(points,
					vector{math.Copysign(size[0]/2, rim.X), math.Copysign(size[1]/2, rim.Y), end * size[2]})
			case s.Cylinder != nil:
				rim = rim.Scale(s.Cylinder.Radius)
				points = append(points, vector{rim.X, rim.Y, end * s.Cylinder.Length})
			case s.Sphere != nil:
				rim = rim.Scale(s.Sphere.Radius)
				points = append(points, vector{rim.X, rim.Y, 2 * end * s.Sphere.Radius})
			}
		}
	}
	for i := range points {
		points[i] = s.Origin.toParent(points[i])
	}
	return points
}

// chain returns the joints from a link up to the root.
func (u urdf) chain(link string) (joints []joint) {
	for range u.Joints { // a loop of joints ends too
		i := slices.IndexFunc(u.Joints, func(j joint) bool { return j.Child.Link == link })
		if i < 0 {
			break
		}
		joints, link = append(joints, u.Joints[i]), u.Joints[i].Parent.Link
	}
	return joints
}

// shape is a robot as seen from above.
type shape struct {
	name   string
	points []geom.Point // in the base's frame
	meshes []string     // the links that have a mesh
}

func readURDF(text, base string) (s shape, err error) {
	const maxJoints = 500

	var u urdf
	if err := xml.Unmarshal([]byte(text), &u); err != nil {
		return s, err
	}
	if len(u.Joints) > maxJoints {
		return s, fmt.Errorf("it has over %d joints", maxJoints)
	}

	s.name = u.Name
	down := u.chain(base[strings.LastIndex(base, "/")+1:]) // a frame may have a prefix that its link lacks
	for _, link := range u.Links {
		solids, up := link.Collisions, u.chain(link.Name)
		if len(solids) == 0 {
			solids = link.Visuals
		}
		for _, solid := range solids {
			corners := solid.corners()
			if len(corners) == 0 && len(link.Collisions) > 0 && !slices.Contains(s.meshes, link.Name) {
				s.meshes = append(s.meshes, link.Name)
			}
			for _, v := range corners {
				for _, j := range up {
					v = j.Origin.toParent(v)
				}
				for _, j := range slices.Backward(down) {
					v = j.Origin.toChild(v)
				}
				s.points = append(s.points, geom.Point{X: v[0], Y: v[1]})
			}
		}
	}
	if len(s.points) == 0 {
		return s, errors.New("it has no box, cylinder or sphere to give the body's size")
	}
	return s, nil
}

// body returns the value of a robot file's body that encloses the shape and a sensor: a circle or a box,
// whichever is smaller.
func (s shape) body(sensor geom.Point) string {
	points := append(slices.Clone(s.points), sensor)
	box, reach := geom.BoxAround(points...), 0.0
	for _, p := range points {
		reach = max(reach, p.Length())
	}
	if math.Pi*reach*reach < box.Size().X*box.Size().Y {
		return fmt.Sprintf("{radius: %.3f}", reach)
	}
	return fmt.Sprintf(
		"{outline: [[%.3[1]f, %.3[2]f], [%.3[3]f, %.3[2]f], [%.3[3]f, %.3[4]f], [%.3[1]f, %.3[4]f]]}",
		box.Max.X, box.Max.Y, box.Min.X, box.Min.Y)
}
