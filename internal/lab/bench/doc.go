// Package bench holds the benchmarks of "milou bench". Each feeds problems to the code that robots run,
// and measures the answers. Nothing that a robot runs may import it.
//
// The navigator's benchmarks are methods of Driving, and run the whole stack in the simulator. Those of
// meta-level control and of teams are methods of Repeated, and run in the coarse world. Missions, Overload
// and Orienteer measure the scheduler, Verify the verifier, and Console the web page.
package bench
