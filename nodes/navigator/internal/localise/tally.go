package localise

// Tally counts how readings compare with the map.
type Tally struct {
	Agree  float64 // readings that end where the map has something
	Short  float64 // readings that end sooner, as they do on anything unmapped
	Beyond float64 // readings that pass through a mapped surface, which nothing unmapped explains
	Unseen float64 // readings that miss something mapped that is small, or might be dark
}

// Add returns the sum of two tallies.
func (t Tally) Add(u Tally) Tally {
	return Tally{t.Agree + u.Agree, t.Short + u.Short, t.Beyond + u.Beyond, t.Unseen + u.Unseen}
}

func (t Tally) scale(by float64) Tally {
	return Tally{t.Agree * by, t.Short * by, t.Beyond * by, t.Unseen * by}
}

// priorReadings agreeing readings are added to every tally, since a few readings say little.
const priorReadings = 3

func (t Tally) total() float64 { return t.Agree + t.Short + t.Beyond + priorReadings }

// expected counts the readings that reached what the map has.
func (t Tally) expected() float64 { return t.Agree + t.Beyond + t.Unseen }

// agreement returns the share of readings that fit the map.
func (t Tally) agreement() float64 { return (t.Agree + priorReadings) / t.total() }

// contradiction returns the share of readings that pass through a mapped surface.
func (t Tally) contradiction() float64 { return t.Beyond / t.total() }
