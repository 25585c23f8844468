package bench

import (
	"encoding/xml"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"

	"codeberg.org/sbinet/npyio"

	"github.com/milou-robot/milou/internal/files/yamlfile"
	"github.com/milou-robot/milou/internal/geom"
	"github.com/milou-robot/milou/internal/scenario"
)

// maxBarnBytes is far above the 0.8 MB of the largest world.
const maxBarnBytes = 32 << 20

var barnName = regexp.MustCompile(`^world_(\d+)\.world$`)

// barnWorld is one world of the data set.
type barnWorld struct {
	number    int
	cylinders []scenario.Obstacle
	reference float64 // m; the length of its reference path
}

// readBarn reads the worlds in a folder, or one world, in order of number.
func readBarn(path string) (worlds []barnWorld, err error) {
	folder, names := filepath.Dir(path), []string{filepath.Base(path)}
	if !barnName.MatchString(names[0]) {
		entries, err := os.ReadDir(path)
		if err != nil {
			return nil, fmt.Errorf("%s: cannot read it: %w; give BARN's folder, or a world_N.world",
				path, yamlfile.Cause(err))
		}
		folder, names = path, nil
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}

	for _, name := range names {
		match := barnName.FindStringSubmatch(name)
		if match == nil {
			continue
		}

		w := barnWorld{}
		w.number, _ = strconv.Atoi(match[1]) // the number only orders and labels the worlds
		if w.cylinders, err = readCylinders(filepath.Join(folder, name)); err != nil {
			return nil, err
		}
		w.reference, err = readReference(filepath.Join(folder, "path_files", "path_"+match[1]+".npy"))
		if err != nil {
			return nil, err
		}
		worlds = append(worlds, w)
	}

	if len(worlds) == 0 {
		return nil, fmt.Errorf("%s: it has no world_N.world; give the folder that holds those and path_files",
			path)
	}
	slices.SortFunc(worlds, func(a, b barnWorld) int { return a.number - b.number })
	return worlds, nil
}

func readCylinders(path string) (cylinders []scenario.Obstacle, err error) {
	text, err := readText(path, maxBarnBytes)
	if err != nil {
		return nil, err
	}

	var sdf struct {
		Models []struct {
			Name   string  `xml:"name,attr"`
			Pose   string  `xml:"pose"`
			Radius float64 `xml:"link>collision>geometry>cylinder>radius"`
		} `xml:"world>model"`
	}
	if err := xml.Unmarshal([]byte(text), &sdf); err != nil {
		return nil, fmt.Errorf("%s: it is not SDF (%w); copy it again", path, err)
	}

	for _, model := range sdf.Models {
		if model.Radius == 0 {
			continue // the ground
		}
		circle := geom.Circle{Radius: model.Radius}
		_, err := fmt.Sscan(model.Pose, &circle.Centre.X, &circle.Centre.Y)
		if err != nil || !geom.Finite(circle.Centre.X, circle.Centre.Y, circle.Radius) || circle.Radius < 0 {
			return nil, fmt.Errorf("%s: model %q needs a pose and a positive radius", path, model.Name)
		}
		cylinders = append(cylinders, scenario.Obstacle{Circle: circle, Vanishes: scenario.Never})
	}
	if len(cylinders) == 0 {
		return nil, fmt.Errorf("%s: it has no cylinder, so it is not one of BARN's static worlds", path)
	}
	return cylinders, nil
}

// readReference returns the length in metres of a world's reference path, which is a NumPy array of cells.
func readReference(path string) (float64, error) {
	const (
		cell       = 0.15    // m
		maxNumbers = 100_000 // a path has about 100
	)
	corner := geom.Point{X: -4.575, Y: 5.075}

	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return 0, fmt.Errorf("%s is missing; a world is scored by its path from the data set", path)
	} else if err != nil {
		return 0, err
	}
	defer file.Close()

	var cells []int64
	array, err := npyio.NewReader(file)
	if err == nil {
		shape := array.Header.Descr.Shape
		if len(shape) != 2 || shape[1] != 2 || shape[0] < 0 || shape[0] > maxNumbers ||
			array.Header.Descr.Fortran {
			err = fmt.Errorf("its shape is %v", shape)
		} else {
			err = array.Read(&cells)
		}
	}
	if err != nil {
		return 0, fmt.Errorf("%s: it is not a NumPy list of cells (%w); copy it again", path, err)
	}

	way := polyline{barnStart.Point}
	for ij := range slices.Chunk(cells, 2) {
		way = append(way, corner.Add(geom.Point{X: float64(ij[0]), Y: float64(ij[1])}.Scale(cell)))
	}
	return append(way, barnGoal).length(), nil
}
