package control

import "github.com/pillion-mcp/pillion/protocol"

// Ticket gives the native host what one connection of the extension needs.
const Ticket Route[None, protocol.Ticket] = "/bridge/ticket"
