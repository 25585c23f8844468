package console

import (
	"github.com/milou-robot/milou/bus"
	"github.com/milou-robot/milou/msgs"
)

// by is who the record says has given an order from the page.
const by = "the console"

// desk passes answers, pauses, modes and cleared loads on to one robot's deliberator.
type desk struct {
	reply func(msgs.ReplyRequest, func(msgs.ReplyResponse))
	pause func(msgs.PauseRequest, func(msgs.PauseResponse))
	mode  func(msgs.ModeRequest, func(msgs.ModeResponse))
	clear func(msgs.ClearRequest, func(msgs.ClearResponse))
}

func newDesk(port bus.Port) desk {
	return desk{
		reply: msgs.ReplyService.Client(port), pause: msgs.PauseService.Client(port),
		mode: msgs.ModeService.Client(port), clear: msgs.ClearService.Client(port),
	}
}

func (d desk) pass(o *order) {
	switch o.Do {
	case "answer":
		answer := msgs.Answer{Prompt: o.Prompt, Choice: o.Choice, By: by}
		d.reply(msgs.ReplyRequest{Answer: answer}, func(r msgs.ReplyResponse) { o.relay(r.Success, r.Message) })
	case "hold":
		request := msgs.PauseRequest{Paused: o.Paused != nil && *o.Paused, By: by}
		d.pause(request, func(r msgs.PauseResponse) { o.relay(r.Success, r.Message) })
	case "mode":
		request := msgs.ModeRequest{Mode: o.Mode, By: by}
		d.mode(request, func(r msgs.ModeResponse) { o.relay(r.Success, r.Message) })
	default:
		request := msgs.ClearRequest{Load: o.Load, By: by, Went: o.Went}
		d.clear(request, func(r msgs.ClearResponse) { o.relay(r.Success, r.Message) })
	}
}
