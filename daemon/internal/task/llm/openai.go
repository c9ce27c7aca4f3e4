//go:build !nomodels

package llm

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/responses"
)

const defaultGPT = openai.ChatModelGPT6_2Sol

// startOpenAI uses the Responses API for OpenAI's own models, which need it for tools, and Chat
// Completions for the rest, which is what compatible servers offer.
func startOpenAI(at endpoint, system string, tools []Tool) Chat {
	options := append(openai.DefaultClientOptions(),
		option.WithBaseURL(cmp.Or(at.base, "https://api.openai.com/v1/")), option.WithAPIKey(cmp.Or(at.key, "none")),
		option.WithMaxRetries(maxRetries), option.WithRequestTimeout(requestTimeout), option.WithMiddleware(skipFutileRetries))
	completions := startCompletions(options, at.id, system, tools)
	if at.base != "" && !madeByOpenAI(at.id) {
		return completions
	}
	// Nothing is stored at the provider, so its reasoning travels with the conversation, encrypted.
	chat := &responsesChat{service: responses.NewResponseService(options...), request: responses.ResponseNewParams{
		Model:             at.id,
		Instructions:      openai.String(system),
		ParallelToolCalls: openai.Bool(false),
		Store:             openai.Bool(false),
		PromptCacheKey:    openai.String("pillion-task"),
	}}
	if !strings.HasPrefix(at.id, "gpt-4") && !strings.HasPrefix(at.id, "gpt-3") {
		chat.request.Include = []responses.ResponseIncludable{responses.ResponseIncludableReasoningEncryptedContent}
	}
	for _, offered := range tools {
		chat.request.Tools = append(chat.request.Tools, responses.ToolUnionParam{OfFunction: &responses.FunctionToolParam{
			Name: offered.Name, Description: openai.String(offered.Description), Parameters: offered.Schema, Strict: openai.Bool(false),
		}})
	}
	if at.base == "" {
		return chat
	}
	return &proxiedChat{Chat: chat, fallback: completions}
}

// skipFutileRetries keeps the SDK from retrying a status 500 that is a refusal of the request, and no outage.
func skipFutileRetries(request *http.Request, next option.MiddlewareNext) (*http.Response, error) {
	response, err := next(request)
	if err != nil || response.StatusCode != http.StatusInternalServerError {
		return response, err
	}
	body, _ := io.ReadAll(io.LimitReader(response.Body, 1<<20))
	_ = response.Body.Close()
	response.Body = io.NopCloser(bytes.NewReader(body))
	if needsAnotherRequest(&apiError{response.StatusCode, string(body)}) {
		response.Header.Set("X-Should-Retry", "false")
	}
	return response, nil
}

// proxiedChat turns to Chat Completions when the first request shows that a proxy lacks the Responses API.
type proxiedChat struct {
	Chat
	fallback Chat
}

func (p *proxiedChat) Send(ctx context.Context, input Input) (Reply, error) {
	fallback := p.fallback
	p.fallback = nil
	reply, err := p.Chat.Send(ctx, input)
	if status := statusOf(err); fallback == nil || (status != http.StatusNotFound && status != http.StatusMethodNotAllowed) {
		return reply, err
	}
	p.Chat = fallback
	return fallback.Send(ctx, input)
}

type responsesChat struct {
	service responses.ResponseService
	request responses.ResponseNewParams
}

func (c *responsesChat) Send(ctx context.Context, input Input) (Reply, error) {
	request := c.request
	items := slices.Concat(request.Input.OfInputItemList, responseItems(input))
	request.Input.OfInputItemList = items
	response, err := c.service.New(ctx, request)
	if err != nil {
		return Reply{}, openAIError(err)
	}
	if response.Error.Message != "" {
		return Reply{}, &apiError{http.StatusInternalServerError, response.Error.Message}
	}
	for _, item := range response.Output {
		items = append(items, param.Override[responses.ResponseInputItemUnionParam](json.RawMessage(item.RawJSON())))
	}
	c.request.Input.OfInputItemList = items
	return responseReply(response), nil
}

func responseItems(input Input) (items []responses.ResponseInputItemUnionParam) {
	for _, answer := range input.Answers {
		item := responses.ResponseInputItemParamOfFunctionCallOutput(answer.flagged())
		item.OfFunctionCallOutput.CallID = openai.String(answer.Call.ID)
		items = append(items, item)
	}
	var content responses.ResponseInputMessageContentListParam
	for _, image := range input.Images {
		part := responses.ResponseInputContentParamOfInputImage(responses.ResponseInputImageDetailAuto)
		part.OfInputImage.ImageURL = openai.String(image.dataURL())
		content = append(content, part)
	}
	if input.Text != "" {
		content = append(content, responses.ResponseInputContentParamOfInputText(input.Text))
	}
	if len(content) > 0 {
		items = append(items, responses.ResponseInputItemParamOfMessage(content, responses.EasyInputMessageRoleUser))
	}
	return items
}

func responseReply(response *responses.Response) Reply {
	used := response.Usage
	reply := Reply{
		Refused: response.IncompleteDetails.Reason == "content_filter",
		Cut:     response.IncompleteDetails.Reason == "max_output_tokens",
		Usage:   Usage{Input: used.InputTokens, Cached: used.InputTokensDetails.CachedTokens, Output: used.OutputTokens},
	}
	for _, item := range response.Output {
		switch item.Type {
		case "function_call":
			call := item.AsFunctionCall()
			reply.Calls = append(reply.Calls, Call{ID: call.CallID, Name: call.Name, Arguments: json.RawMessage(call.Arguments)})
		case "message":
			for _, part := range item.AsMessage().Content {
				reply.Text += part.Text + part.Refusal
				reply.Refused = reply.Refused || part.Type == "refusal"
			}
		}
	}
	return reply
}

func openAIError(err error) error {
	if refusal, ok := errors.AsType[*openai.Error](err); ok {
		return &apiError{refusal.StatusCode, cmp.Or(strings.TrimSpace(refusal.Code+" "+refusal.Message), refusal.RawJSON())}
	}
	return err
}
