// Package navigators tests that the Thinking Cap, the coarse world and the nav2 node keep one contract, so
// that the deliberator can stand on any of them. To hold another navigator to it, add it to the list in
// rig_test.go.
package navigators
