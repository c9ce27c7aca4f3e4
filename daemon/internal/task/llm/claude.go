//go:build !nomodels

package llm

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"
)

const defaultClaude = anthropic.ModelClaudeSonnet5_5

// claudeOutputTokens includes the model's thinking. The SDK expects about this many in the ten minutes
// that the API allows a request that is not streamed.
const (
	claudeOutputTokens = 20_000
	claudeTimeout      = 2 * requestTimeout
)

type claudeChat struct {
	service anthropic.MessageService
	request anthropic.MessageNewParams
}

func startClaude(at endpoint, system string, tools []Tool) Chat {
	options := []option.RequestOption{
		option.WithEnvironmentProduction(), option.WithAPIKey(at.key),
		option.WithMaxRetries(maxRetries), option.WithRequestTimeout(claudeTimeout),
	}
	if at.base != "" {
		options = append(options, option.WithBaseURL(at.base))
	}
	// One cache mark covers the tools and the system prompt, which tasks share. The other follows the conversation's end.
	request := anthropic.MessageNewParams{
		Model:        at.id,
		MaxTokens:    claudeOutputTokens,
		System:       []anthropic.TextBlockParam{{Text: system, CacheControl: anthropic.NewCacheControlEphemeralParam()}},
		CacheControl: anthropic.NewCacheControlEphemeralParam(),
		ToolChoice:   anthropic.ToolChoiceUnionParam{OfAuto: &anthropic.ToolChoiceAutoParam{DisableParallelToolUse: anthropic.Bool(true)}},
	}
	for _, offered := range tools {
		request.Tools = append(request.Tools, anthropic.ToolUnionParam{OfTool: &anthropic.ToolParam{
			Name:        offered.Name,
			Description: anthropic.String(offered.Description),
			InputSchema: param.Override[anthropic.ToolInputSchemaParam](offered.Schema),
		}})
	}
	return &claudeChat{service: anthropic.NewMessageService(options...), request: request}
}

func (c *claudeChat) Send(ctx context.Context, input Input) (Reply, error) {
	request := c.request
	request.Messages = append(slices.Clip(request.Messages), claudeMessage(input))
	message, err := c.service.New(ctx, request)
	if refusal, ok := errors.AsType[*anthropic.Error](err); ok {
		err = &apiError{refusal.StatusCode, cmp.Or(refusal.Message, refusal.RawJSON())}
	}
	if err != nil {
		return Reply{}, err
	}
	reply := claudeReply(message)
	if message.StopReason == anthropic.StopReasonModelContextWindowExceeded {
		return reply, ErrContextFull
	}
	// The API sometimes sends an empty turn, and refuses to be sent one.
	if reply.Text != "" || len(reply.Calls) > 0 {
		request.Messages = append(request.Messages, message.ToParam())
	}
	c.request = request
	return reply, nil
}

func claudeMessage(input Input) anthropic.MessageParam {
	var blocks []anthropic.ContentBlockParamUnion
	for _, answer := range input.Answers {
		blocks = append(blocks, anthropic.NewToolResultBlock(answer.Call.ID, answer.Text, answer.IsError))
	}
	for _, image := range input.Images {
		blocks = append(blocks, anthropic.NewImageBlockBase64(image.Mime, image.base64()))
	}
	if input.Text != "" {
		blocks = append(blocks, anthropic.NewTextBlock(input.Text))
	}
	return anthropic.NewUserMessage(blocks...)
}

func claudeReply(message *anthropic.Message) Reply {
	used := message.Usage
	reply := Reply{
		Refused: message.StopReason == anthropic.StopReasonRefusal,
		Cut:     message.StopReason == anthropic.StopReasonMaxTokens,
		Usage: Usage{
			Input:  used.InputTokens + used.CacheReadInputTokens + used.CacheCreationInputTokens,
			Cached: used.CacheReadInputTokens,
			Output: used.OutputTokens,
		},
	}
	var words []string
	for _, block := range message.Content {
		if block.Type == "tool_use" {
			reply.Calls = append(reply.Calls, Call{ID: block.ID, Name: block.Name, Arguments: block.Input})
		} else {
			words = append(words, block.Thinking+block.Text)
		}
	}
	reply.Text = strings.TrimSpace(strings.Join(append(words, message.StopDetails.Explanation), "\n"))
	return reply
}
