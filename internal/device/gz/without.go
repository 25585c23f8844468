//go:build !gazebo

package gz

import "errors"

// Open says how to get a program that can.
func Open(string) (Node, error) {
	return nil, errors.New(`this milou was built without Gazebo. Install Gazebo Harmonic, and run` +
		` "make build-gazebo" in the repository; see docs/gazebo.md`)
}
