package grid

import "math"

// Queue is the frontier of a search over cells. It hands out the index with about the least
// priority first, in constant time: priorities share a bucket if they differ by under 4 mm,
// or by a 4,000th of themselves. They are in metres, from 0 to a million.
type Queue struct {
	buckets []int32 // the latest entry of each, counted from 1
	entries []entry
	spare   int32 // the first entry that is not in use
	lowest  int   // no bucket before it holds any
	length  int
}

type entry struct {
	priority    float32
	index, next int32
}

// bucketOf takes the exponent and the leading bits of a float, which rise with it.
func bucketOf(priority float32) int {
	const (
		least, most = 16, 1e6
		dropped     = 11 // of 23 bits
	)

	if !(priority < most) {
		priority = most
	}
	return int((math.Float32bits(priority+least) - math.Float32bits(least)) >> dropped)
}

// Clear empties the queue and keeps its memory.
func (q *Queue) Clear() { *q = Queue{buckets: q.buckets[:0], entries: q.entries[:0]} }

// Len returns the number of entries.
func (q *Queue) Len() int { return q.length }

// Push adds an entry.
func (q *Queue) Push(index int, priority float32) {
	bucket := bucketOf(priority)
	if bucket >= len(q.buckets) {
		q.buckets = append(q.buckets, make([]int32, bucket+1-len(q.buckets))...)
	}
	if q.spare == 0 {
		q.entries = append(q.entries, entry{})
		q.spare = int32(len(q.entries))
	}
	if bucket < q.lowest || q.length == 0 {
		q.lowest = bucket
	}

	taken := q.spare
	q.spare = q.entries[taken-1].next
	q.entries[taken-1], q.buckets[bucket] = entry{priority, int32(index), q.buckets[bucket]}, taken
	q.length++
}

// Pop removes an entry from the lowest bucket.
func (q *Queue) Pop() (index int, priority float32) {
	for q.buckets[q.lowest] == 0 {
		q.lowest++
	}

	taken := q.buckets[q.lowest]
	e := &q.entries[taken-1]
	q.buckets[q.lowest], e.next, q.spare = e.next, q.spare, taken
	q.length--
	return int(e.index), e.priority
}
