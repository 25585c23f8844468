//go:build ros2

package ros2

import (
	"bytes"
	"compress/flate"
	"errors"
	"fmt"
	"reflect"
	"time"

	"github.com/fxamacker/cbor/v2"

	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/bus/ros2/internal/rcl"
)

// savedGoal is an unfinished goal, with the clients that await its result. Its field names are
// CBOR keys in checkpoints.
type savedGoal struct {
	Action  string
	Info    goalInfo
	Body    cbor.RawMessage
	Since   time.Duration
	Waiting []rcl.RequestID

	Cancelling bool
}

// BeforeAnswering has keep called before a client is told of a change in its goal.
func (n *Node) BeforeAnswering(keep func()) { n.keepGoals = keep }

// GoalsRevision changes whenever the result of SaveGoals may have.
func (n *Node) GoalsRevision() uint64 {
	revision := uint64(n.clock.rewound)
	for _, s := range n.servers {
		revision += s.revision
	}
	return revision
}

// SaveGoals returns the unfinished goals of the node's actions, as compressed CBOR.
func (n *Node) SaveGoals() ([]byte, error) {
	var saved []savedGoal
	for _, s := range n.servers {
		for _, g := range s.live {
			if g.held && g.state == executing {
				continue // its client has been told nothing
			}
			if g.encoded == nil {
				var err error
				if g.encoded, err = cbor.Marshal(g.body); err != nil {
					return nil, err
				}
			}
			saved = append(saved, savedGoal{
				s.endpoint.Name, g.goalInfo, g.encoded, g.since - n.clock.rewound, g.waiting, g.state == cancelling,
			})
		}
	}

	// Goals are much alike, so they pack well.
	var packed bytes.Buffer
	packer, _ := flate.NewWriter(&packed, flate.BestSpeed) // it fails only for a bad level
	err := errors.Join(cbor.NewEncoder(packer).Encode(saved), packer.Close())
	return packed.Bytes(), err
}

// ResumeGoals takes up the goals that an earlier run of the node saved, under the IDs that their
// clients know. It cancels again any goal that was being cancelled, and returns how many goals
// were saved.
func (n *Node) ResumeGoals(state []byte) (int, error) {
	var saved []savedGoal
	if err := cbor.NewDecoder(flate.NewReader(bytes.NewReader(state))).Decode(&saved); err != nil {
		return 0, err
	}

	for _, goal := range saved {
		for _, s := range n.servers {
			if s.endpoint.Name != goal.Action || s.goals[goal.Info.GoalID] != nil {
				continue
			}

			decoded := reflect.New(reflect.TypeOf(s.endpoint.Body))
			if err := cbor.Unmarshal(goal.Body, decoded.Interface()); err != nil {
				return 0, fmt.Errorf("a goal of %s: %w", goal.Action, err)
			}
			body := decoded.Elem().Interface()
			if resumable, ok := body.(bus.Resumable); ok {
				body = resumable.After(max(0, n.Now()-goal.Since))
			}
			g := &servedGoal{goalInfo: goal.Info, body: body, waiting: goal.Waiting}
			s.start(g)
			if goal.Cancelling {
				s.cancel(g)
			}
		}
	}
	return len(saved), nil
}
