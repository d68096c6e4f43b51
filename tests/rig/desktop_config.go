package rig

import (
	"io/fs"
	"testing/fstest"
)

// The bus has no service folders, so nothing starts unless a test starts it.
const busConfig = `<busconfig>
  <type>session</type>
  <listen>unix:runtime=yes</listen>
  <policy context="default">
    <allow own="*"/>
    <allow send_destination="*" eavesdrop="true"/>
    <allow eavesdrop="true"/>
  </policy>
  <limit name="max_replies_per_connection">10000</limit>
</busconfig>`

// The panel runs along the top and holds only the tray, at its left end.
const panelConfig = `<channel name="xfce4-panel" version="1.0">
  <property name="configver" type="int" value="2"/>
  <property name="plugins" type="empty">
    <property name="plugin-1" type="string" value="systray">
      <property name="square-icons" type="bool" value="true"/>
    </property>
  </property>
  <property name="panels" type="array">
    <value type="int" value="1"/>
    <property name="panel-1" type="empty">
      <property name="plugin-ids" type="array"><value type="int" value="1"/></property>
      <property name="size" type="uint" value="32"/>
      <property name="length" type="uint" value="100"/>
      <property name="position" type="string" value="p=6;x=0;y=0"/>
      <property name="position-locked" type="bool" value="true"/>
    </property>
  </property>
</channel>`

// Notifications stack at the top right, oldest first, and stay unless they ask for a timeout.
const dunstConfig = `[global]
origin = top-right
offset = 10x42
width = 400
font = Sans 10
markup = full
sort = no
stack_duplicates = false
show_indicators = no
mouse_left_click = do_action, close_current
[urgency_low]
timeout = 0
[urgency_normal]
timeout = 0
`

// desktopConfig is the desktop's part of the home folder.
func desktopConfig() fs.FS {
	return fstest.MapFS{
		".config/dunst/dunstrc": {Data: []byte(dunstConfig)},
		".config/xfce4/xfconf/xfce-perchannel-xml/xfce4-panel.xml": {Data: []byte(panelConfig)},
	}
}
