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

// Override returns a scenario's settings, with each parameter that is given taking the place of
// the scenario's.
func (c Control) Override(s meta.Settings) (meta.Settings, error) {
	strategy, commitment := meta.Strategy(c.Strategy), meta.Commitment(c.Reconsider)
	switch {
	case strategy != "" && !slices.Contains(meta.Strategies, strategy):
		return s, errors.New(text.Unknown("strategy", c.Strategy, text.Plain(meta.Strategies)))
	case commitment != "" && !slices.Contains(meta.Commitments, commitment):
		return s, errors.New(text.Unknown("way to reconsider", c.Reconsider, text.Plain(meta.Commitments)))
	case c.Policy != "" && strategy != "" && strategy != meta.RL:
		return s, errors.New("only the strategy rl follows a policy; leave out one of the two parameters")
	case c.Policy != "":
		file, err := load.Read(resolvePath(c.Policy))
		if err == nil && file.Policy == nil {
			err = fmt.Errorf(`%s: parameter policy takes a file that "milou train" has written`, c.Policy)
		}
		if err != nil {
			return s, err
		}
		s.Policy, strategy = file.Policy, meta.RL
	case strategy == meta.RL && s.Policy == nil:
		return s, errors.New(`the strategy rl needs parameter policy: a file that "milou train" has written`)
	}

	s.Strategy, s.Commitment = cmp.Or(strategy, s.Strategy), cmp.Or(commitment, s.Commitment)
	return s, nil
}
