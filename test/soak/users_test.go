//go:build linux

package soak

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"

	"github.com/outrigger-cd/outrigger/internal/command"
	"github.com/outrigger-cd/outrigger/internal/delay"
)

const (
	// users is how many Rollouts are given commands at once.
	users = 10
	// requestLimit is how long a user waits for the API server.
	requestLimit = 10 * time.Second
)

// order is something that a user does. The commands are the command line's own.
type order struct {
	name string
	// odds is how many times as likely it is as the rarest.
	odds int
	give func(context.Context, *rand.Rand, *app) error
}

func (s *site) orders() []order {
	plain := func(do func(context.Context, types.NamespacedName) (command.Result, error)) func(context.Context, *rand.Rand, *app) error {
		return func(ctx context.Context, _ *rand.Rand, a *app) error { return errorOf(do(ctx, a.key())) }
	}
	promote := func(reach command.Reach) func(context.Context, *rand.Rand, *app) error {
		return func(ctx context.Context, _ *rand.Rand, a *app) error {
			return errorOf(s.commands.Promote(ctx, a.key(), reach, command.Expect{}))
		}
	}
	return []order{
		{"new image", 2, func(ctx context.Context, _ *rand.Rand, a *app) error {
			a.images++
			return errorOf(s.commands.SetImage(ctx, a.key(), "main", fmt.Sprint("registry.example.com/app:", a.images)))
		}},
		{"undo", 2, func(ctx context.Context, _ *rand.Rand, a *app) error {
			return errorOf(s.commands.Undo(ctx, a.key(), 0))
		}},
		{"promote", 5, promote(command.Next)},
		{"full promote", 1, promote(command.Full)},
		{"abort", 2, plain(s.commands.Abort)},
		{"retry", 3, plain(s.commands.Retry)},
		{"pause", 1, plain(s.commands.Pause)},
		{"restart", 2, func(ctx context.Context, _ *rand.Rand, a *app) error {
			return errorOf(s.commands.Restart(ctx, a.key(), time.Now()))
		}},
		{"scale", 3, func(ctx context.Context, dice *rand.Rand, a *app) error {
			patch := fmt.Appendf(nil, `{"spec": {"replicas": %d}}`, fewestReplicas+dice.IntN(mostReplicas-fewestReplicas+1))
			return errorOf(s.objects.Resource(command.Rollouts).Namespace(namespace).Patch(ctx, a.name, types.MergePatchType, patch, metav1.PatchOptions{}, "scale"))
		}},
	}
}

func errorOf[T any](_ T, err error) error { return err }

// unleashUsers has each user take one Rollout after another, until ctx ends.
func (s *site) unleashUsers(ctx context.Context) {
	orders, pace := s.orders(), startPace()
	var deck []order
	for _, o := range orders {
		deck = append(deck, slices.Repeat([]order{o}, o.odds)...)
	}
	for user := range min(users, len(s.apps)) {
		dice := s.dice(1000 + user)
		s.background.Go(func() {
			for pace.wait(ctx) {
				if a := pick(dice, s.apps); a.user.TryLock() {
					s.steer(ctx, dice, a, orders[0], deck)
					a.user.Unlock()
				}
			}
		})
	}
}

// steer begins a release and interferes with it. The gaps run from none to several steps of it, so that
// commands meet it in every state, and meet each other.
func (s *site) steer(ctx context.Context, dice *rand.Rand, a *app, first order, deck []order) {
	s.give(dice, a, first)
	for range 2 + dice.IntN(7) {
		longest := pick(dice, []time.Duration{100 * time.Millisecond, time.Second, 3 * time.Second, 6 * time.Second})
		if !delay.Passed(ctx, between(dice, 0, min(longest, *duration/8))) {
			return
		}
		if dice.IntN(5) == 0 {
			s.faults.add(podFailures, s.breakPods(dice, a, between(dice, time.Second, 5*time.Second)))
		} else {
			s.give(dice, a, pick(dice, deck))
		}
	}
	// Most releases are then seen to their end, which also slows the users down on a slow machine. The rest
	// stay where they are, for the faults and for the next release to meet.
	if dice.IntN(3) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for delay.Passed(ctx, 500*time.Millisecond) && s.recorder.look(a.name).Ended() != nil {
		s.approve(a.name)
	}
}

// approve promotes a release if it is waiting for that. If the command is lost, it still is.
func (s *site) approve(name string) {
	r := s.recorder.look(name).Rollout()
	if !r.AwaitsPerson() {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), requestLimit)
	defer cancel()
	seen := command.Expect{PodHash: r.Current, StepIndex: new(int32(r.Step))}
	s.count("promote", errorOf(s.commands.Promote(ctx, types.NamespacedName{Namespace: namespace, Name: name}, command.Next, seen)))
}

func (s *site) give(dice *rand.Rand, a *app, o order) {
	ctx, cancel := context.WithTimeout(context.Background(), requestLimit)
	defer cancel()
	s.count(o.name, o.give(ctx, dice, a))
}

func (s *site) count(order string, err error) {
	if err != nil {
		order = "refused or lost"
	}
	s.given.add(order, 1)
}
