package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/milou-robot/milou/internal/api/remote"
	"github.com/milou-robot/milou/internal/files/sheet"
	"github.com/milou-robot/milou/internal/ros"
	"github.com/milou-robot/milou/internal/run/missionclient"
	"github.com/milou-robot/milou/internal/scenario"
	"github.com/milou-robot/milou/internal/text"
	"github.com/milou-robot/milou/msgs"
)

func (c *sendCommand) isSheet() bool { return c.File != "" && sheet.Is(c.File) }

// orderSheet orders all the rows of a spreadsheet or none, and returns their missions, to be followed. The
// client is nil on ROS 2.
func (c *sendCommand) orderSheet(
	ctx context.Context, client *remote.Client, rosFlags rosArgs,
) ([]scenario.Mission, error) {
	s, err := sheet.Read(c.File, nil)
	if err != nil {
		return nil, fmt.Errorf("%w\nNo row was sent", err)
	}
	batch := cmp.Or(c.Batch, sheet.Batch(time.Now()))
	s.Identify(batch)
	if len(s.Titles) > 0 {
		c.say("The file has " + text.Count(len(s.Titles), "line") +
			" above its headings, and nothing there is sent.")
	}
	if len(s.Notes) > 0 {
		c.say("These columns are notes, and are not sent: " + text.List(s.Notes, "and") + ".")
	}

	var repeats []string
	if client != nil {
		repeats, err = orderOverHTTP(ctx, client, s)
	} else {
		repeats, err = c.orderOnROS(ctx, s, rosFlags)
	}
	var faults sheet.Problems
	switch {
	case errors.As(err, &faults):
		return nil, fmt.Errorf("%w\nNo row was ordered", err)
	case err != nil:
		return nil, fmt.Errorf("%w\nIt is safe to send the file again, with --batch %s", err, shellQuote(batch))
	}

	var lines []string
	for _, row := range s.Rows {
		if slices.Contains(repeats, row.ID) {
			lines = append(lines, strconv.Itoa(row.Line))
		}
	}
	c.say(fmt.Sprintf("Ordered %d of %s.", len(s.Rows)-len(lines), text.Count(len(s.Rows), "row")))
	if lines != nil {
		c.say(fmt.Sprintf("The robot already had the rest, and does not do them twice (line %s). To order them"+
			" again, give a new --batch, or new ids.", strings.Join(lines, ", ")))
	}
	return s.Missions(), nil
}

// orderOverHTTP orders a sheet's rows, and returns the ids of those that had been ordered before.
func orderOverHTTP(ctx context.Context, client *remote.Client, s *sheet.Sheet) (repeats []string, _ error) {
	batch, err := client.OrderAll(ctx, s.Missions())
	var problem *remote.Problem
	if !errors.As(err, &problem) {
		return batch.Repeats, err
	}

	var faults sheet.Problems
	for _, fault := range problem.Errors {
		number, field, _ := strings.Cut(strings.TrimPrefix(fault.Location, "body.missions["), "]")
		if i, err := strconv.Atoi(number); err == nil && i >= 0 && i < len(s.Rows) {
			faults = append(faults, s.Rows[i].Blame(strings.TrimPrefix(field, "."), fault.Message))
		}
	}
	if faults == nil {
		return nil, err
	}
	return nil, faults
}

// orderOnROS is like orderOverHTTP.
func (c *sendCommand) orderOnROS(
	ctx context.Context, s *sheet.Sheet, rosFlags rosArgs,
) (repeats []string, _ error) {
	var goals []msgs.MissionGoal
	for _, row := range s.Rows {
		row.By = c.By
		goals = append(goals, row.MissionGoal)
	}
	response, err := ros.Call(ctx, msgs.SubmitService, missionclient.Batch(goals), time.Duration(c.Wait),
		rosFlags)
	if i := int(response.Index); err == nil && response.Refusal != "" && i < len(goals) {
		err = sheet.Problems{s.Rows[i].Blame(missionclient.FieldOf(response.Reason, &goals[i]), response.Reason)}
	}
	for i, created := range response.Created {
		if !created && i < len(goals) {
			repeats = append(repeats, goals[i].ID)
		}
	}
	return repeats, err
}
