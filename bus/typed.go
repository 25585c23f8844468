package bus

// Topic is a stream of messages of one type.
type Topic[M any] Endpoint

func (t Topic[M]) endpoint() Endpoint {
	t.Body = *new(M)
	return Endpoint(t)
}

// Publisher returns the function that publishes on the topic.
func (t Topic[M]) Publisher(port Port) func(M) { return narrow[M](port.Advertise(t.endpoint())) }

// Subscribe has each message on the topic passed to receive.
func (t Topic[M]) Subscribe(port Port, receive func(M)) { port.Subscribe(t.endpoint(), widen(receive)) }

// Service is a request with a response. Nothing blocks: a request waits for there to be a server,
// and the response comes as a later call. No response comes if the server dies, so a client keeps
// its own time-out.
type Service[Request, Response any] Endpoint

func (s Service[Request, Response]) endpoint() Endpoint {
	s.Body, s.Reply = *new(Request), *new(Response)
	return Endpoint(s)
}

// Serve answers the service's requests. The server may reply later.
func (s Service[Request, Response]) Serve(port Port, serve func(Request, func(Response))) {
	port.ServeService(s.endpoint(), func(request any, reply func(any)) {
		serve(request.(Request), narrow[Response](reply))
	})
}

// Client returns the function that calls the service.
func (s Service[Request, Response]) Client(port Port) func(Request, func(Response)) {
	call := port.ConnectService(s.endpoint())
	return func(request Request, reply func(Response)) { call(request, widen(reply)) }
}

// Action is a long job with feedback, which can be cancelled. A goal waits for there to be a
// server. If the server refuses or forgets it, or it is cancelled before there is a server, the
// goal ends with the zero Result.
type Action[Goal, Feedback, Result any] Endpoint

func (a Action[Goal, Feedback, Result]) endpoint() Endpoint {
	a.Body, a.Report, a.Reply = *new(Goal), *new(Feedback), *new(Result)
	return Endpoint(a)
}

// Pursuit is the function that sends, or executes, an action's goal. It calls report with feedback
// any number of times, and finish with the result at most once. Calling cancel asks it to finish
// early.
type Pursuit[Goal, Feedback, Result any] func(
	goal Goal, report func(Feedback), finish func(Result),
) (cancel func())

// Serve has pursue execute each of the action's goals.
func (a Action[Goal, Feedback, Result]) Serve(port Port, pursue Pursuit[Goal, Feedback, Result]) {
	port.ServeAction(a.endpoint(), func(goal any, report, finish func(any)) func() {
		return pursue(goal.(Goal), narrow[Feedback](report), narrow[Result](finish))
	})
}

// Client returns the function that sends a goal to the action.
func (a Action[Goal, Feedback, Result]) Client(port Port) Pursuit[Goal, Feedback, Result] {
	send := port.ConnectAction(a.endpoint())
	return func(goal Goal, report func(Feedback), finish func(Result)) func() {
		return send(goal, widen(report), widen(finish))
	}
}

func narrow[M any](f func(any)) func(M) { return func(m M) { f(m) } }

func widen[M any](f func(M)) func(any) { return func(m any) { f(m.(M)) } }
