//go:build !nomodels

package llm

import (
	"context"
	"encoding/json"
	"maps"
	"net/http"
	"slices"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
)

type completionsChat struct {
	service openai.ChatCompletionService
	request openai.ChatCompletionNewParams
}

func startCompletions(options []option.RequestOption, id, system string, tools []Tool) Chat {
	request := openai.ChatCompletionNewParams{Model: id, Messages: []openai.ChatCompletionMessageParamUnion{openai.SystemMessage(system)}}
	for _, offered := range tools {
		request.Tools = append(request.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
			Name: offered.Name, Description: openai.String(offered.Description), Parameters: offered.Schema,
		}))
	}
	return &completionsChat{service: openai.NewChatCompletionService(options...), request: request}
}

func (c *completionsChat) Send(ctx context.Context, input Input) (Reply, error) {
	request := c.request
	request.Messages = slices.Concat(request.Messages, completionMessages(input))
	completion, err := c.service.New(ctx, request)
	if err != nil {
		return Reply{}, openAIError(err)
	}
	if len(completion.Choices) == 0 {
		return Reply{}, &apiError{http.StatusBadGateway, "the answer holds no message: " + completion.RawJSON()}
	}
	choice, used := completion.Choices[0], completion.Usage
	reply := Reply{
		Text:    choice.Message.Content + choice.Message.Refusal,
		Refused: choice.Message.Refusal != "" || choice.FinishReason == "content_filter",
		Cut:     choice.FinishReason == "length",
		Usage:   Usage{Input: used.PromptTokens, Cached: used.PromptTokensDetails.CachedTokens, Output: used.CompletionTokens},
	}
	for _, call := range choice.Message.ToolCalls {
		reply.Calls = append(reply.Calls, Call{ID: call.ID, Name: call.Function.Name, Arguments: json.RawMessage(call.Function.Arguments)})
	}
	if reply.Text != "" || len(reply.Calls) > 0 {
		request.Messages = append(request.Messages, replayed(choice.Message))
	}
	c.request = request
	return reply, nil
}

// replayed keeps the fields that the SDK does not know, because thinking models require theirs back: DeepSeek its
// reasoning_content, and Gemini a call's extra_content. Empty ones go, since servers refuse an empty tool_calls.
func replayed(message openai.ChatCompletionMessage) openai.ChatCompletionMessageParamUnion {
	var fields map[string]any
	if json.Unmarshal([]byte(message.RawJSON()), &fields) != nil {
		return message.ToParam()
	}
	maps.DeleteFunc(fields, func(_ string, value any) bool {
		list, isList := value.([]any)
		return value == nil || (isList && len(list) == 0)
	})
	fields["role"] = "assistant"
	return param.Override[openai.ChatCompletionMessageParamUnion](fields)
}

func completionMessages(input Input) (messages []openai.ChatCompletionMessageParamUnion) {
	for _, answer := range input.Answers {
		messages = append(messages, openai.ToolMessage(answer.flagged(), answer.Call.ID))
	}
	var pictures []openai.ChatCompletionContentPartUnionParam
	for _, image := range input.Images {
		pictures = append(pictures, openai.ImageContentPart(openai.ChatCompletionContentPartImageImageURLParam{URL: image.dataURL()}))
	}
	if len(pictures) > 0 {
		messages = append(messages, openai.UserMessage(pictures))
	}
	if input.Text != "" {
		messages = append(messages, openai.UserMessage(input.Text))
	}
	return messages
}
