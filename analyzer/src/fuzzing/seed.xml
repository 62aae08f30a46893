<?xml version="1.0"?>
<trace-query-result><node>
<row><sample-time id="1">1000000</sample-time><thread id="2" fmt="Main Thread 0x2a (Depot, pid: 7)"><tid id="3">42</tid></thread><backtrace id="4"><frame id="5" name="swift_retain" addr="0x18d3df0f1"/><frame id="6" name="park" addr="0x102af8150"><binary id="7" name="Depot-ios" UUID="$UUID" load-addr="0x102af4000"/></frame></backtrace></row>
<row><sample-time ref="1"/><thread ref="2"/><tagged-backtrace id="8"><frame ref="6"/></tagged-backtrace></row>
<row><sample-time id="9">2000000</sample-time><thread ref="2"/><backtrace ref="4"/></row>
</node></trace-query-result>
