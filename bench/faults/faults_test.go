package main

import "testing"

func TestShortForm(t *testing.T) {
	for _, trial := range trials {
		t.Run(trial.name, func(t *testing.T) {
			t.Parallel()
			trial.run(&run{TB: t, plan: short, seed: 1, report: func(f finding) {
				if t.Log(f); !f.met && !f.sized {
					t.Fail()
				}
			}})
		})
	}
}
