//go:build !gazebo

package gz

import "errors"

// Open returns an error that says how to build Milou with Gazebo.
func Open(string) (Node, error) {
	return nil, errors.New(`this milou was built without Gazebo. Install Gazebo Harmonic, and run` +
		` "make build-gazebo" in the repository; see docs/gazebo.md`)
}
