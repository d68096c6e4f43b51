package act

import (
	"context"
	"errors"
	"fmt"

	"perch/core/act/steer"
	"perch/core/agent"
	"perch/core/remote"
)

// Shower leads a terminal that another machine holds to an agent.
type Shower interface {
	Viewers(ctx context.Context, a agent.Agent) ([]remote.Viewer, error)
	Show(ctx context.Context, a agent.Agent, in remote.Viewer) error
}

// Relay carries out another machine's requests on this one's agents, behind the same guards as a command typed here.
type Relay struct {
	Actor   Actor
	Peeker  Peeker
	Steerer Steerer
	Starter func() Starter
	Shower  Shower
	// RemoveFiles removes those of an agent that has been forgotten.
	RemoveFiles func(agent.ID)
}

// Serve answers one request. It never passes one on to a third machine.
func (x Relay) Serve(ctx context.Context, list agent.Snapshot, r remote.Request) remote.Reply {
	list = list.Here()
	reply, err := remote.Reply{}, errors.New("it has ended")
	if a, listed := list.Find(r.Agent); listed {
		reply, err = x.do(ctx, list, a, r)
	}
	if err != nil {
		reply = remote.Reply{Error: err.Error(), Refused: agent.Refused(err)}
	}
	reply.Version = 1
	return reply
}

func (x Relay) do(ctx context.Context, list agent.Snapshot, a agent.Agent, r remote.Request) (reply remote.Reply, err error) {
	switch r.Op {
	case remote.OpPeek:
		screen, err := x.Peeker.Peek(ctx, a)
		if err != nil {
			return reply, err
		}
		reply.Screen = screen.Styled()
	case remote.OpRead:
		reply.Turns, err = x.Steerer.Read(ctx, a, max(r.Turns, 1))
	case remote.OpPrompt:
		prompt, err := x.Steerer.Prompt(ctx, a)
		return remote.Reply{Prompt: remote.PromptOf(&prompt)}, err
	case remote.OpAnswer:
		done, err := x.Steerer.Answer(ctx, list, a, steer.Answer{
			Fingerprint: r.Fingerprint, Numbers: r.Numbers, Text: string(r.Text), Dialogs: r.Dialogs, Barred: r.Barred,
		})
		return remote.Reply{Labels: done.Labels, Prompt: remote.PromptOf(done.Next)}, err
	case remote.OpDecide:
		ask, asks := a.Ask()
		if !asks || ask.WaitID != r.WaitID || remote.PublicCall(ask.Call) != r.Call {
			return reply, agent.Refuse("it has moved on to another prompt")
		}
		if err = x.Steerer.mayGrant(list, a); err == nil {
			err = x.Steerer.Decide(ctx, a, ask, r.Allow)
		}
	case remote.OpSend:
		reply.Queued, err = x.Steerer.Send(ctx, list, a, steer.Message{Text: string(r.Text), Raw: r.Raw, Patience: steer.ServedPatience})
	case remote.OpInterrupt:
		reply.Text, err = x.Steerer.Interrupt(ctx, list, a)
	case remote.OpStop:
		reply.Forced, err = x.Steerer.Stop(ctx, list, a, r.Grace)
	case remote.OpSee:
		// What has happened since the other machine's last list has not been seen.
		if a.Since.Equal(r.Since) {
			err = x.Actor.Dismiss(a)
		}
	case remote.OpMute:
		err = x.Actor.Mute(a, r.Muted)
	case remote.OpForget:
		if reply.Text, err = x.Actor.Forget(a); err == nil {
			x.RemoveFiles(a.ID)
		}
	case remote.OpResume:
		_, a, err = x.Starter().Resume(ctx, list, a, r.Place)
		reply.Place = a.Place
	case remote.OpViewers:
		reply.Viewers, err = x.Shower.Viewers(ctx, a)
	case remote.OpShow:
		err = x.Shower.Show(ctx, a, r.Viewer)
	default:
		err = fmt.Errorf("the perch on its machine cannot %.20s; upgrade it", r.Op)
	}
	return reply, err
}
