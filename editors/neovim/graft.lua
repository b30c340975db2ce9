-- Starts graft's language server for rule files. Copy this to ~/.config/nvim/plugin/.
local client
vim.api.nvim_create_autocmd({ "BufRead", "BufNewFile" }, {
  pattern = "*.rules",
  callback = function()
    client = client or vim.lsp.start_client({ name = "graft", cmd = { "graft", "lsp" } })
    vim.bo.filetype = "graft"
    vim.bo.omnifunc = "v:lua.vim.lsp.omnifunc"
    vim.lsp.buf_attach_client(0, client)
  end,
})
