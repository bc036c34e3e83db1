# SPDX-License-Identifier: GPL-2.0-only
# cases.rb CASE: crashes in ./addon.so, and leaves Ruby's own view of that stack in wanted.PID.
require 'fiddle'

ADDON = Fiddle.dlopen('./addon.so')

def native(name, type = Fiddle::TYPE_INT)
  Fiddle::Function.new(ADDON[name], [type], Fiddle::TYPE_INT)
end

def note_stack
  File.write("wanted.#{$$}", caller_locations.map { |at| "#{at.label}:#{at.lineno}\n" }.join)
  0
end

def crash(name = 'read_field')
  native(name).call(note_stack)
end

class Store
  def load_record
    [1].each do
      1.times { yield }
    end
  end

  define_method(:größe) { crash }
end

def blocks
  Store.new.load_record do
    Store.new.größe
  end
end

def callback
  closure = Fiddle::Closure::BlockCaller.new(Fiddle::TYPE_INT, [Fiddle::TYPE_INT]) { crash }
  native('call_back', Fiddle::TYPE_VOIDP).call(closure)
end

def thread
  Thread.new { sleep }
  Thread.new { crash }.join
end

def enumerator = Enumerator.new { |items| items << [1].each_slice(1).map { crash } }.next
def deep(left = 2000) = left.zero? ? crash : deep(left - 1)
def foreign_thread = crash('read_in_thread')

# The child's backtrace is in the same stream, and is not the parent's.
def after_child
  Process.wait(fork { crash })
  Fiddle::Function.new(Fiddle::Handle::DEFAULT['signal'], [Fiddle::TYPE_INT] * 2, 0).call(11, 0)
  blocks
end

send(ARGV[0])
