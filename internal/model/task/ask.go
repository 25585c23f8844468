package task

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

// The limits of a prompt, which is read on a small screen.
const (
	MaxChoices     = 8
	maxPromptBytes = 1000
	maxChoiceBytes = 400
)

// The defaults of an ask. Someone who is busy near by comes within the time-out.
const (
	defaultChoice     = "Done"
	defaultAnswerTime = 30 * time.Second
	defaultAskTimeout = 3 * time.Minute
	defaultRetryAfter = 5 * time.Minute
)

// WithDefaults returns an ask with its defaults filled in.
func WithDefaults(node msgs.TaskNode) msgs.TaskNode {
	if len(node.Choices) == 0 {
		node.Choices = []string{defaultChoice}
	}
	node.Takes = cmp.Or(node.Takes, min(defaultAnswerTime, cmp.Or(node.Timeout/2, defaultAnswerTime)))
	node.Timeout = cmp.Or(node.Timeout, max(defaultAskTimeout, 3*node.Takes))
	node.RetryAfter, node.Retries = cmp.Or(node.RetryAfter, defaultRetryAfter), max(0, node.Retries)
	return node
}

// resolveAsk checks an ask, and fills in its defaults.
func resolveAsk(node *msgs.TaskNode) error {
	*node = WithDefaults(*node)
	all := Answers(node)
	switch {
	case strings.TrimSpace(node.Prompt) == "" || len(node.Prompt) > maxPromptBytes:
		return fmt.Errorf("an ask needs a prompt, of up to %d bytes", maxPromptBytes)
	case len(all) > MaxChoices:
		return fmt.Errorf("a prompt has at most %d answers", MaxChoices)
	case node.Timeout < node.Takes:
		return fmt.Errorf("an answer takes %s, which is over the time-out of %s; give it a longer one",
			text.Span(node.Takes), text.Span(node.Timeout))
	case node.DefaultAnswer != "" && node.Retries > 0:
		return errors.New("a prompt with a default is never asked again; remove the default or the retries")
	}
	for i, answer := range all {
		if strings.TrimSpace(answer) == "" || len(answer) > maxChoiceBytes {
			return fmt.Errorf("an answer has 1 to %d bytes", maxChoiceBytes)
		}
		if _, err := Choose(all[:i], answer); err == nil {
			return fmt.Errorf("the answer %q is listed twice; remove one", answer)
		}
	}
	var err error
	if node.DefaultAnswer != "" {
		node.DefaultAnswer, err = Choose(all, node.DefaultAnswer)
	}
	return err
}

// Answers returns all that can be answered to an ask. The expected answer comes first.
func Answers(node *msgs.TaskNode) []string { return slices.Concat(node.Choices, node.Declines) }

// Choose returns the answer that someone means, whatever the case of their letters. An empty one is the
// first.
func Choose(answers []string, given string) (string, error) {
	given = strings.TrimSpace(given)
	for _, answer := range answers {
		if given == "" || strings.EqualFold(answer, given) {
			return answer, nil
		}
	}
	return "", errors.New(text.Unknown("answer", fmt.Sprintf("%.60s", given), answers))
}
