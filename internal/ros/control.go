package ros

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/milou-robot/milou/internal/files/load"
	"github.com/milou-robot/milou/internal/planning/meta"
	"github.com/milou-robot/milou/internal/text"
)

// Control holds the deliberator's parameters of meta-level control.
type Control struct{ Strategy, Policy, Reconsider string }

// Over returns a scenario's settings with those that are given in their place.
func (c Control) Over(s meta.Settings) (meta.Settings, error) {
	strategy, commitment := meta.Strategy(c.Strategy), meta.Commitment(c.Reconsider)
	switch {
	case strategy != "" && !slices.Contains(meta.Strategies, strategy):
		return s, errors.New(text.Unknown("strategy", c.Strategy, text.Plain(meta.Strategies)))
	case commitment != "" && !slices.Contains(meta.Commitments, commitment):
		return s, errors.New(text.Unknown("way to reconsider", c.Reconsider, text.Plain(meta.Commitments)))
	case c.Policy != "" && strategy != "" && strategy != meta.RL:
		return s, errors.New("only the strategy rl follows a policy; leave out one of the two parameters")
	case c.Policy != "":
		file, err := load.Read(resolve(c.Policy))
		if err == nil && file.Policy == nil {
			err = fmt.Errorf(`%s: parameter policy takes a file that "milou train" has written`, c.Policy)
		}
		if s.Policy, strategy = file.Policy, meta.RL; err != nil {
			return s, err
		}
	case strategy == meta.RL && s.Policy == nil:
		return s, errors.New(`the strategy rl needs parameter policy: a file that "milou train" has written`)
	}

	s.Strategy, s.Commitment = cmp.Or(strategy, s.Strategy), cmp.Or(commitment, s.Commitment)
	return s, nil
}
