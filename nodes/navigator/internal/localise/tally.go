package localise

// Tally counts how readings compare with the map.
type Tally struct {
	Agree  float64 // they end where the map has something
	Short  float64 // they end sooner, as they do on anything that is not mapped
	Beyond float64 // they pass through a mapped surface, which nothing unmapped explains
	Unseen float64 // they miss something mapped that is small, or might be dark
}

// Add returns the sum of two tallies.
func (t Tally) Add(u Tally) Tally {
	return Tally{t.Agree + u.Agree, t.Short + u.Short, t.Beyond + u.Beyond, t.Unseen + u.Unseen}
}

func (t Tally) scale(by float64) Tally {
	return Tally{t.Agree * by, t.Short * by, t.Beyond * by, t.Unseen * by}
}

// fewest readings say little. A tally is taken to have that many more, which agree.
const fewest = 3

func (t Tally) total() float64 { return t.Agree + t.Short + t.Beyond + fewest }

// expected counts the readings that reached what the map has.
func (t Tally) expected() float64 { return t.Agree + t.Beyond + t.Unseen }

func (t Tally) agreement() float64 { return (t.Agree + fewest) / t.total() }

func (t Tally) contradiction() float64 { return t.Beyond / t.total() }
