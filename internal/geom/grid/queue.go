package grid

import "math"

// Queue is a bucket priority queue, for the frontier of a search over cells. It pops an index of nearly
// the lowest priority in constant time: priorities share a bucket if they differ by under 4 mm, or by a
// 4,000th of themselves. Priorities are in metres, from 0 to a million.
type Queue struct {
	buckets []int32 // the head of each bucket's linked list: an index into entries, plus 1
	entries []entry
	free    int32 // the head of the list of unused entries, counted from 1
	lowest  int   // a bucket below which all buckets are empty
	length  int
}

type entry struct {
	priority    float32
	index, next int32
}

// bucketOf returns the bucket of a priority. It takes the exponent and the leading bits of the float,
// which rise with its value.
func bucketOf(priority float32) int {
	const (
		least, most = 16, 1e6
		dropped     = 11 // low bits of the 23 in the mantissa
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
	if q.free == 0 {
		q.entries = append(q.entries, entry{})
		q.free = int32(len(q.entries))
	}
	if bucket < q.lowest || q.length == 0 {
		q.lowest = bucket
	}

	taken := q.free
	q.free = q.entries[taken-1].next
	q.entries[taken-1] = entry{priority, int32(index), q.buckets[bucket]}
	q.buckets[bucket] = taken
	q.length++
}

// Pop removes an entry from the lowest bucket.
func (q *Queue) Pop() (index int, priority float32) {
	for q.buckets[q.lowest] == 0 {
		q.lowest++
	}

	taken := q.buckets[q.lowest]
	e := &q.entries[taken-1]
	q.buckets[q.lowest] = e.next
	e.next = q.free
	q.free = taken
	q.length--
	return int(e.index), e.priority
}
