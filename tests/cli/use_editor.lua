-- Waits for the messages of the language server, as a person at Neovim would, and prints them.
local function show(step, severity)
  local function shown()
    return vim.diagnostic.get(0, { severity = severity })
  end
  vim.wait(120000, function()
    return #shown() > 0
  end)
  for _, diagnostic in ipairs(shown()) do
    io.stdout:write(step, ": ", diagnostic.message, "\n")
  end
end

show("opened", vim.diagnostic.severity.INFO)
vim.api.nvim_buf_set_lines(0, -1, -1, false, { "op broken(a) = ad(a, a)" })
show("edited", vim.diagnostic.severity.ERROR)
